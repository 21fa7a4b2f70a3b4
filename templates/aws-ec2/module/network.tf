# A count cannot ask whether subnet_id is null, since a subnet that the same plan makes has no id yet. So some subnet is
# always read, and it counts only if it is the one that was given.
# A default one is best for that, as nobody is about to delete it.
data "aws_subnets" "any" {
  for_each = var.create_security_group ? { default = ["true"], other = ["false"] } : {}

  filter {
    name   = "default-for-az"
    values = each.value
  }
}

data "aws_subnet" "this" {
  count = var.create_security_group ? 1 : 0

  id = try(coalesce(var.subnet_id, try(sort(data.aws_subnets.any["default"].ids)[0], sort(data.aws_subnets.any["other"].ids)[0], null)), null)
}

# Each rule is spelt as AWS reports it, or every plan would differ.
locals {
  protocol_names = { all = "-1", "1" = "icmp", "6" = "tcp", "17" = "udp", "58" = "icmpv6" }
  protocols      = [for rule in var.ingress : lookup(local.protocol_names, lower(rule.protocol), lower(rule.protocol))]

  ingress = [
    for i, rule in var.ingress : merge(rule, {
      protocol         = local.protocols[i]
      ipv6_cidr_blocks = [for block in rule.ipv6_cidr_blocks : cidrsubnet(block, 0, 0)]

      # For ICMP the two ports are the type and the code, and -1 is every code. Other protocols have no ports.
      from_port = contains(["tcp", "udp", "icmp", "icmpv6"], local.protocols[i]) ? rule.from_port : 0
      to_port = (
        contains(["tcp", "udp"], local.protocols[i]) ? coalesce(rule.to_port, rule.from_port) :
        contains(["icmp", "icmpv6"], local.protocols[i]) ? coalesce(rule.to_port, -1) : 0
      )
    })
  ]
}

resource "aws_security_group" "this" {
  count = var.create_security_group ? 1 : 0

  # A fixed name makes AWS refuse a second group when a run is repeated after a crash.
  name        = "rigger-${var.name}-${substr(var.resource_id, -8, 8)}"
  description = "Instance ${var.name}"
  vpc_id      = var.subnet_id == null ? null : data.aws_subnet.this[0].vpc_id
  tags        = merge(var.tags, { Name = var.name })

  # Assigned as a list, the rules are exclusive even when there are none: one opened by hand shows in the next plan.
  ingress = local.ingress

  egress {
    description      = "All outbound traffic"
    protocol         = "-1"
    from_port        = 0
    to_port          = 0
    cidr_blocks      = ["0.0.0.0/0"]
    ipv6_cidr_blocks = ["::/0"]
  }
}
