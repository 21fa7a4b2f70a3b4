variable "name" {
  description = "Name of the security group."
  type        = string

  validation {
    condition     = length(var.name) > 2
    error_message = "The name needs at least three characters."
  }
}

variable "tags" {
  description = "Tags of the security group."
  type        = map(string)
  default     = {}
}

variable "password" {
  description = "A value that must stay out of summaries."
  type        = string
  default     = "correct-horse"
  sensitive   = true
}

data "aws_caller_identity" "this" {}

resource "terraform_data" "pin" {
  input = var.name
}

resource "aws_security_group" "this" {
  name        = var.name
  description = "In ${data.aws_caller_identity.this.account_id}"
  tags        = merge(var.tags, { Password = var.password })

  lifecycle {
    ignore_changes = [tags["Theirs"]]
  }
}

output "id" {
  description = "Id of the security group."
  value       = aws_security_group.this.id
}

output "password" {
  description = "A sensitive output."
  value       = var.password
  sensitive   = true
}
