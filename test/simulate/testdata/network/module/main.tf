terraform {
  required_version = ">= 1.8"
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "name" {
  type = string
}

variable "resource_id" {
  type = string
}

variable "subnets" {
  type = number
}

resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = var.name }
}

resource "aws_subnet" "this" {
  count      = var.subnets
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.0.${count.index}.0/24"
  tags       = { Name = "subnet-${count.index}" }
}

resource "aws_s3_bucket" "this" {
  count  = var.subnets
  bucket = "${var.resource_id}-${count.index}"
  tags   = { Name = "bucket-${count.index}" }
}

output "vpc_id" {
  value = aws_vpc.this.id
}
