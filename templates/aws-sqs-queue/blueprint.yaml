name: aws-sqs-queue
title: SQS queue
description: An encrypted queue, with a dead-letter queue if you want one.
type: queue
attributes:
  aws_sqs_queue.this.tags: tags
  aws_sqs_queue.this.visibility_timeout_seconds: visibility_timeout_seconds
  aws_sqs_queue.this.message_retention_seconds: message_retention_seconds
  aws_sqs_queue.this.delay_seconds: delay_seconds

inputs:
  fifo: {title: First in and first out}
  visibility_timeout_seconds: {title: Visibility timeout in seconds}
  message_retention_seconds: {title: Retention in seconds}
  delay_seconds: {title: Delay in seconds}
  max_receive_count: {title: Tries before a message is set aside}
  tags: {}

replaces: [fifo]
