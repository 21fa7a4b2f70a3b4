data "aws_caller_identity" "current" {}

data "aws_partition" "current" {}

locals {
  account = data.aws_caller_identity.current.account_id
  iam     = "arn:${data.aws_partition.current.partition}:iam::${local.account}"

  # Without the condition, a service could be made to act as the role for the workload of another account. Not every
  # service supplies that key.
  trust = concat(
    [for service in sort(var.trusted_services) : {
      Effect    = "Allow"
      Action    = service == "pods.eks.amazonaws.com" ? ["sts:AssumeRole", "sts:TagSession"] : ["sts:AssumeRole"]
      Principal = { Service = service }
      Condition = { StringEqualsIfExists = { "aws:SourceAccount" = local.account } }
    }],
    length(var.trusted_role_arns) == 0 ? [] : [{
      Effect    = "Allow"
      Action    = ["sts:AssumeRole"]
      Principal = { AWS = sort(var.trusted_role_arns) }
    }],
  )
}

resource "aws_iam_role" "this" {
  # 55 characters of the name, a hyphen and the suffix make the 64 that IAM allows.
  name        = "${substr(var.name, 0, 55)}-${substr(var.resource_id, -8, 8)}"
  description = "Service ${var.name}"
  tags        = var.tags

  # deploy/vault-iam makes the boundary, and lets Rigger touch no role that lacks it or lies outside this path.
  path                 = "/rigger/"
  permissions_boundary = "${local.iam}:policy/rigger-service-boundary"

  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = local.trust })

  lifecycle {
    precondition {
      condition     = alltrue([for arn in var.trusted_role_arns : startswith(arn, "${local.iam}:role/")])
      error_message = "Only roles of the account ${local.account} can be trusted."
    }
  }
}

resource "aws_iam_role_policy" "queue" {
  count = var.queue_arn == null ? 0 : 1

  name = "queue"
  role = aws_iam_role.this.name

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect = "Allow"
      Action = [
        "sqs:ChangeMessageVisibility", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:GetQueueUrl",
        "sqs:ReceiveMessage", "sqs:SendMessage",
      ]
      Resource = var.queue_arn
    }]
  })
}

resource "aws_iam_role_policy" "bucket" {
  count = var.bucket_arn == null ? 0 : 1

  name = "bucket"
  role = aws_iam_role.this.name

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = ["s3:GetBucketLocation", "s3:ListBucket"]
        Resource = var.bucket_arn
      },
      {
        Effect   = "Allow"
        Action   = ["s3:AbortMultipartUpload", "s3:DeleteObject", "s3:GetObject", "s3:ListMultipartUploadParts", "s3:PutObject"]
        Resource = "${var.bucket_arn}/*"
      },
    ]
  })
}
