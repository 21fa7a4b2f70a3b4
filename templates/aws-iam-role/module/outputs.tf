output "arn" {
  description = "ARN of the role, for the service to run as."
  value       = aws_iam_role.this.arn
}

output "role_name" {
  description = "Name of the role."
  value       = aws_iam_role.this.name
}
