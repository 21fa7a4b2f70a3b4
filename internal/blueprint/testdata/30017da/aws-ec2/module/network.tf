data "aws_subnet" "this" {
  count = var.create_security_group && var.subnet_id != null ? 1 : 0

  id = var.subnet_id
}

resource "aws_security_group" "this" {
  count = var.create_security_group ? 1 : 0

  # A fixed name makes AWS refuse a second group when a run is repeated after a crash.
  name        = "rigger-${var.name}-${substr(var.resource_id, -8, 8)}"
  description = "Instance ${var.name}"
  vpc_id      = one(data.aws_subnet.this[*].vpc_id)
  tags        = merge(var.tags, { Name = var.name })

  # Assigned as a list, the rules are exclusive even when there are none: one opened by hand shows in the next plan.
  ingress = [
    for rule in var.ingress : merge(rule, {
      protocol = lower(rule.protocol)
      to_port  = coalesce(rule.to_port, rule.from_port)
    })
  ]

  egress {
    description      = "All outbound traffic"
    protocol         = "-1"
    from_port        = 0
    to_port          = 0
    cidr_blocks      = ["0.0.0.0/0"]
    ipv6_cidr_blocks = ["::/0"]
  }
}
