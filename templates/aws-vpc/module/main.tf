data "aws_availability_zones" "this" {
  # Local and Wavelength Zones are left out. The state is not asked: an impaired zone must not move the subnets.
  filter {
    name   = "zone-type"
    values = ["availability-zone"]
  }
}

locals {
  zones     = sort(data.aws_availability_zones.this.names)
  nat_count = { none = 0, single = 1, per_zone = var.zone_count }[var.nat]
}

resource "aws_vpc" "this" {
  cidr_block           = var.cidr
  enable_dns_hostnames = true
  tags                 = merge(var.tags, { Name = var.name })

  lifecycle {
    precondition {
      condition     = var.zone_count <= length(local.zones)
      error_message = "This region has only ${length(local.zones)} availability zones."
    }
  }
}

# With no rules, what is launched without a group of its own can reach nothing.
resource "aws_default_security_group" "this" {
  vpc_id = aws_vpc.this.id
  tags   = merge(var.tags, { Name = "${var.name}-default" })
}

# The range is cut into eighths. Each zone has a fixed one for either kind, so another count moves none.
resource "aws_subnet" "public" {
  count = var.zone_count

  vpc_id            = aws_vpc.this.id
  availability_zone = element(local.zones, count.index)
  cidr_block        = cidrsubnet(var.cidr, 3, count.index)
  tags              = merge(var.tags, { Name = "${var.name}-public-${count.index + 1}" })

  lifecycle {
    # A zone that AWS adds later may sort before this one.
    ignore_changes = [availability_zone]
  }
}

resource "aws_subnet" "private" {
  count = var.zone_count

  vpc_id            = aws_vpc.this.id
  availability_zone = aws_subnet.public[count.index].availability_zone
  cidr_block        = cidrsubnet(var.cidr, 3, 4 + count.index)
  tags              = merge(var.tags, { Name = "${var.name}-private-${count.index + 1}" })
}
