mock_provider "aws" {
  mock_data "aws_caller_identity" {
    defaults = { account_id = "123456789012" }
  }

  mock_data "aws_partition" {
    defaults = { partition = "aws" }
  }
}

variables {
  name        = "a-name-of-sixty-three-characters-which-leaves-no-room-for-an-id"
  resource_id = "0192f3a4-5b6c-7d8e-9f01-23456789abcd"
}

run "by_default_it_may_do_nothing_and_only_tasks_of_the_account_may_assume_it" {
  command = plan

  assert {
    condition     = length(aws_iam_role_policy.queue) + length(aws_iam_role_policy.bucket) == 0
    error_message = "A role that is given nothing must have no policy."
  }

  assert {
    condition = jsondecode(aws_iam_role.this.assume_role_policy).Statement == [{
      Effect    = "Allow"
      Action    = ["sts:AssumeRole"]
      Principal = { Service = "ecs-tasks.amazonaws.com" }
      Condition = { StringEqualsIfExists = { "aws:SourceAccount" = "123456789012" } }
    }]
    error_message = "Only ECS may assume it, and only for this account."
  }

  assert {
    condition     = aws_iam_role.this.path == "/rigger/" && aws_iam_role.this.permissions_boundary == "arn:aws:iam::123456789012:policy/rigger-service-boundary"
    error_message = "The role must have the path and the boundary that deploy/vault-iam demands."
  }

  assert {
    condition     = length(aws_iam_role.this.name) == 64 && endswith(aws_iam_role.this.name, "-6789abcd")
    error_message = "A long name must be cut to make room for the suffix."
  }
}

run "its_policies_name_the_queue_and_the_bucket_alone" {
  command = plan

  variables {
    queue_arn  = "arn:aws:sqs:us-east-1:123456789012:jobs.fifo"
    bucket_arn = "arn:aws:s3:::files"
  }

  assert {
    condition     = jsondecode(aws_iam_role_policy.queue[0].policy).Statement[*].Resource == ["arn:aws:sqs:us-east-1:123456789012:jobs.fifo"]
    error_message = "The queue's policy must name that queue."
  }

  assert {
    condition     = jsondecode(aws_iam_role_policy.bucket[0].policy).Statement[*].Resource == ["arn:aws:s3:::files", "arn:aws:s3:::files/*"]
    error_message = "The bucket's policy must name that bucket and its objects."
  }
}

run "wildcards_and_whole_accounts_are_refused" {
  command = plan

  variables {
    queue_arn         = "arn:aws:sqs:us-east-1:123456789012:*"
    bucket_arn        = "arn:aws:s3:::team-*"
    trusted_role_arns = ["arn:aws:iam::123456789012:root"]
  }

  expect_failures = [var.queue_arn, var.bucket_arn, var.trusted_role_arns]
}

run "a_role_of_another_account_is_refused" {
  command = plan

  variables {
    trusted_role_arns = ["arn:aws:iam::210987654321:role/app"]
  }

  expect_failures = [aws_iam_role.this]
}
