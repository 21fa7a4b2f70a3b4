data "aws_subnet" "first" {
  count = min(length(var.subnet_ids), 1)

  id = sort(var.subnet_ids)[0]
}

resource "aws_db_subnet_group" "this" {
  count = min(length(var.subnet_ids), 1)

  name       = local.identifier
  subnet_ids = var.subnet_ids
  tags       = var.tags
}

resource "aws_security_group" "this" {
  name        = "rigger-${local.identifier}"
  description = "Database ${var.name}"
  vpc_id      = one(data.aws_subnet.first[*].vpc_id)
  tags        = var.tags

  # Assigned as a list, the rules are exclusive even when there are none: one opened by hand shows in the next plan.
  ingress = length(var.allowed_cidr_blocks) + length(var.allowed_security_group_ids) == 0 ? [] : [{
    description      = "PostgreSQL"
    protocol         = "tcp"
    from_port        = local.port
    to_port          = local.port
    cidr_blocks      = sort(var.allowed_cidr_blocks)
    security_groups  = var.allowed_security_group_ids
    ipv6_cidr_blocks = []
    prefix_list_ids  = []
    self             = false
  }]
}
