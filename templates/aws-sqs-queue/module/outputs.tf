output "queue_name" {
  description = "Name of the queue."
  value       = aws_sqs_queue.this.name
}

output "url" {
  description = "URL to send to and receive from."
  value       = aws_sqs_queue.this.url
}

output "arn" {
  description = "ARN of the queue, for IAM policies."
  value       = aws_sqs_queue.this.arn
}

output "dead_letter_url" {
  description = "URL of the dead-letter queue, if there is one."
  value       = one(aws_sqs_queue.dead_letter[*].url)
}
