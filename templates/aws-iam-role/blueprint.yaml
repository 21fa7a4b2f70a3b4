name: aws-iam-role
title: IAM role
description: A role for a service, which may use one queue and one bucket and nothing else.
type: iam-role
lowercase: [trusted_services]
trim: [trusted_role_arns]
attributes:
  aws_iam_role.this.tags: tags

inputs:
  # A typed ARN could name something that Rigger does not manage, whose owner nobody would ask.
  queue_arn: {title: Queue, pick: aws-sqs-queue.arn, pick_only: true}
  bucket_arn: {title: Bucket, pick: aws-s3-bucket.arn, pick_only: true}
  trusted_services:
    title: Services that may assume the role
    choices: [ecs-tasks.amazonaws.com, lambda.amazonaws.com, pods.eks.amazonaws.com]
  trusted_role_arns: {title: Roles that may assume the role}
  tags: {}
