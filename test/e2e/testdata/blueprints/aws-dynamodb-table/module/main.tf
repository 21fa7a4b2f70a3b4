terraform {
  required_version = ">= 1.9"
  required_providers {
    aws = {
      source  = "registry.terraform.io/hashicorp/aws"
      version = "~> 6.0"
    }
  }
}

variable "name" {
  description = "Name of the table."
  type        = string
}

variable "hash_key" {
  description = "The partition key."
  type        = object({ name = string, type = optional(string, "S") })
}

variable "keep_days" {
  description = "How long items are meant to be kept."
  type        = number
  default     = 30
}

variable "backed_up" {
  description = "Whether the backup plan takes the table in."
  type        = bool
  default     = false
}

variable "readers" {
  description = "Services that read the table."
  type        = list(string)
  default     = []
}

variable "tags" {
  description = "Further tags."
  type        = map(string)
  default     = {}
}

variable "signing_key" {
  description = "A secret for the table's clients."
  type        = string
  sensitive   = true
}

resource "aws_dynamodb_table" "this" {
  name         = var.name
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = var.hash_key.name

  attribute {
    name = var.hash_key.name
    type = var.hash_key.type
  }

  tags = merge(var.tags, { Settings = "${var.keep_days} ${var.backed_up} ${join("+", var.readers)}" })
}

output "settings" {
  description = "The settings, as tagged."
  value       = aws_dynamodb_table.this.tags["Settings"]
}

output "connection" {
  description = "What a client needs."
  value       = "${aws_dynamodb_table.this.name}:${var.signing_key}"
  sensitive   = true
}
