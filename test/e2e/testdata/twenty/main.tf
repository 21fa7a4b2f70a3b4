variable "name" {
  type = string
}

variable "resource_id" {
  type = string
}

locals {
  zones = { a = 0, b = 1, c = 2 }
}

resource "random_id" "suffix" {
  for_each = toset(["logs", "data"])

  byte_length = 4
}

resource "random_password" "this" {
  length = 24
}

resource "tls_private_key" "this" {
  algorithm = "ED25519"
}

resource "aws_key_pair" "this" {
  key_name   = var.name
  public_key = tls_private_key.this.public_key_openssh
}

resource "aws_s3_bucket" "this" {
  for_each = random_id.suffix

  bucket = "${var.name}-${each.key}-${each.value.hex}"
}

resource "aws_s3_bucket_versioning" "data" {
  bucket = aws_s3_bucket.this["data"].id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_vpc" "this" {
  cidr_block = "10.9.0.0/16"
}

resource "aws_subnet" "this" {
  for_each = local.zones

  vpc_id     = aws_vpc.this.id
  cidr_block = cidrsubnet(aws_vpc.this.cidr_block, 8, each.value)
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route_table" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route" "out" {
  route_table_id         = aws_route_table.this.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this.id
}

resource "aws_route_table_association" "this" {
  for_each = toset(["a", "b"])

  subnet_id      = aws_subnet.this[each.key].id
  route_table_id = aws_route_table.this.id
}

resource "aws_security_group" "this" {
  name_prefix = "twenty-"
  vpc_id      = aws_vpc.this.id
}

resource "aws_security_group_rule" "this" {
  for_each = toset(["80", "443"])

  security_group_id = aws_security_group.this.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = each.key
  to_port           = each.key
  cidr_blocks       = ["10.0.0.0/8"]
}

output "vpcId" {
  value = aws_vpc.this.id
}
