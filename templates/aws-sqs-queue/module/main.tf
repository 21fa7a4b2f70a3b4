locals {
  # SQS returns an existing queue in place of refusing its name, so the suffix is what keeps it this resource's own.
  # 60 characters of the name, the suffix and the longest ending stay within the 80 that it allows.
  stem   = "${substr(var.name, 0, 60)}-${substr(var.resource_id, -8, 8)}"
  ending = var.fifo ? ".fifo" : ""
}

resource "aws_sqs_queue" "dead_letter" {
  count = var.max_receive_count == null ? 0 : 1

  name                      = "${local.stem}-dead${local.ending}"
  fifo_queue                = var.fifo
  message_retention_seconds = 1209600
  sqs_managed_sse_enabled   = true
  tags                      = var.tags
}

resource "aws_sqs_queue" "this" {
  name                       = "${local.stem}${local.ending}"
  fifo_queue                 = var.fifo
  visibility_timeout_seconds = var.visibility_timeout_seconds
  message_retention_seconds  = var.message_retention_seconds
  delay_seconds              = var.delay_seconds
  sqs_managed_sse_enabled    = true
  tags                       = var.tags
}

# As an argument of the queue, the policy would stay when it is no longer wanted.
resource "aws_sqs_queue_redrive_policy" "this" {
  count = length(aws_sqs_queue.dead_letter)

  queue_url      = aws_sqs_queue.this.url
  redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead_letter[0].arn, maxReceiveCount = var.max_receive_count })
}
