output "vpc_id" {
  description = "Id of the VPC."
  value       = aws_vpc.this.id
}

output "cidr" {
  description = "Its IPv4 range."
  value       = aws_vpc.this.cidr_block
}

output "public_subnet_ids" {
  description = "The subnets with a route to the internet, one in each zone."
  value       = aws_subnet.public[*].id
}

output "private_subnet_ids" {
  description = "The subnets that the internet cannot reach, one in each zone."
  value       = aws_subnet.private[*].id
}

output "private_subnet_id" {
  description = "The first of those, for an input that takes one."
  value       = aws_subnet.private[0].id
}

output "nat_public_ips" {
  description = "The addresses that traffic from the private subnets comes from."
  value       = aws_eip.nat[*].public_ip
}
