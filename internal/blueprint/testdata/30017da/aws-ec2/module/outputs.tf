output "instance_id" {
  description = "Id of the instance."
  value       = aws_instance.this.id
}

output "arn" {
  description = "ARN of the instance."
  value       = aws_instance.this.arn
}

output "ami" {
  description = "Image that the instance was launched from."
  value       = aws_instance.this.ami
}

output "availability_zone" {
  description = "Zone that the instance is in."
  value       = aws_instance.this.availability_zone
}

output "subnet_id" {
  description = "Subnet that the instance is in."
  value       = aws_instance.this.subnet_id
}

output "private_ip" {
  description = "Private IPv4 address."
  value       = aws_instance.this.private_ip
}

output "private_dns" {
  description = "Private host name."
  value       = aws_instance.this.private_dns
}

output "public_ip" {
  description = "Public IPv4 address, empty if there is none. It changes when the instance is stopped or resized."
  value       = aws_instance.this.public_ip
}

output "public_dns" {
  description = "Public host name, empty if there is none."
  value       = aws_instance.this.public_dns
}

output "security_group_id" {
  description = "Id of the instance's own security group, if it has one."
  value       = one(aws_security_group.this[*].id)
}
