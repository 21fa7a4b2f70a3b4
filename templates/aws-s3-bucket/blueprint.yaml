name: aws-s3-bucket
title: S3 bucket
description: A private, encrypted bucket, with versioning if you want it.
type: s3-bucket
lowercase: [bucket_name]
attributes:
  aws_s3_bucket.this.tags: tags

replaces: [bucket_name]

retroactive: true
# S3 has added to these over the years. An older bucket may break them, and can still be adopted and changed.
rules:
  - input: bucket_name
    condition: '!can(regex("\\.\\.|\\.-|-\\.", var.bucket_name))'
    error_message: In a bucket's name, a dot has a letter or digit on each side.

  - input: bucket_name
    condition: '!can(regex("^[0-9]{1,3}(\\.[0-9]{1,3}){3}$", var.bucket_name))'
    error_message: A bucket's name cannot look like an IP address.

  - input: bucket_name
    condition: '!can(regex("^(xn--|sthree-|amzn-s3-demo-)", var.bucket_name))'
    error_message: S3 reserves the names that start with xn--, sthree- or amzn-s3-demo-.

  - input: bucket_name
    condition: '!can(regex("(-s3alias|--ol-s3|\\.mrap|--x-s3|--table-s3|-an)$", var.bucket_name))'
    error_message: S3 reserves the names that end in -s3alias, --ol-s3, .mrap, --x-s3, --table-s3 or -an.

  - input: bucket_name
    condition: var.bucket_name != null || !can(regex("^(sthree|amzn-s3-demo)(-|$)", var.name))
    error_message: >-
      The bucket would be named after ${var.name}, and S3 reserves the names that start with sthree- or amzn-s3-demo-.
      Give the bucket a name of its own.

  - input: tags
    condition: >-
      alltrue([
        for key, value in var.tags :
        can(regex("^[\\pL\\pZ\\pN_.:/=+@-]*$", "${key}${value}")) || !fresh && try(old.tags[key] == value, false)
      ])
    error_message: >-
      A bucket's tags hold only letters, digits, spaces and _.:/=+-@, which rules out ${join(" ", distinct(flatten([
      for key, value in var.tags : regexall("[^\\pL\\pZ\\pN_.:/=+@-]", "${key}${value}")])))}
