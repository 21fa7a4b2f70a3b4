locals {
  # The one that the server last took, should a rotation have failed half way. An import cannot read it.
  password = coalesce(aws_db_instance.this.password, random_password.this.result)
}

output "host" {
  description = "Host name of the server."
  value       = aws_db_instance.this.address
}

output "port" {
  description = "Its port."
  value       = aws_db_instance.this.port
}

output "database" {
  description = "Name of the first database."
  value       = aws_db_instance.this.db_name
}

output "username" {
  description = "The user who owns it."
  value       = aws_db_instance.this.username
}

output "arn" {
  description = "ARN of the server."
  value       = aws_db_instance.this.arn
}

output "security_group_id" {
  description = "The group that guards it."
  value       = aws_security_group.this.id
}

output "password" {
  description = "That user's password."
  value       = local.password
  sensitive   = true
}

output "url" {
  description = "All of it, as a connection string."
  value       = "postgres://${aws_db_instance.this.username}:${local.password}@${aws_db_instance.this.endpoint}/${aws_db_instance.this.db_name}?sslmode=require"
  sensitive   = true
}
