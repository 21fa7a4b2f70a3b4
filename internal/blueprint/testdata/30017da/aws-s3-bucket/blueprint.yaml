name: aws-s3-bucket
title: S3 bucket
description: A private, encrypted bucket, with versioning if you want it.
type: s3-bucket
lowercase: [bucket_name]
attributes:
  aws_s3_bucket.this.tags: tags
