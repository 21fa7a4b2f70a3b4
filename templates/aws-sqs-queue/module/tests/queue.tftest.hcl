mock_provider "aws" {}

variables {
  name        = "a-name-of-sixty-three-characters-which-leaves-no-room-for-an-id"
  resource_id = "0192f3a4-5b6c-7d8e-9f01-23456789abcd"
}

run "both_queues_of_a_long_name_fit_and_are_of_one_kind" {
  command = plan

  variables {
    fifo              = true
    max_receive_count = 5
  }

  assert {
    condition     = length(aws_sqs_queue.dead_letter[0].name) <= 80 && endswith(aws_sqs_queue.this.name, "-6789abcd.fifo")
    error_message = "A long name must be cut to make room for the suffix."
  }

  assert {
    condition     = aws_sqs_queue.dead_letter[0].fifo_queue && aws_sqs_queue.this.sqs_managed_sse_enabled
    error_message = "The dead-letter queue must be FIFO too, and the queue encrypted."
  }
}
