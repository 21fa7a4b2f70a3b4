resource "aws_iam_role" "this" {
  for_each = local.phases

  name        = "rigger-${each.key}"
  description = "Assumed by Vault for the ${each.key} phase of Rigger's runs"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { AWS = var.vault_principal_arn }
    }]
  })
}

resource "aws_iam_role_policy" "blueprints" {
  for_each = local.phases

  name   = "rigger"
  role   = aws_iam_role.this[each.key].id
  policy = file("${path.module}/policies/iam-${each.key}.json")
}

resource "aws_iam_role_policy" "instance_roles" {
  count = length(var.instance_role_arns) > 0 ? 1 : 0

  name = "rigger-instance-roles"
  role = aws_iam_role.this["apply"].id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "iam:PassRole"
      Resource  = var.instance_role_arns
      Condition = { StringEquals = { "iam:PassedToService" = "ec2.amazonaws.com" } }
    }]
  })
}

# The actions that EBS's guide requires of whoever launches or starts an instance with such a disk. They hold only when
# EC2 calls KMS for the role, so the role itself can decrypt nothing and grant nothing.
resource "aws_iam_role_policy" "ebs_keys" {
  count = length(var.ebs_key_arns) > 0 ? 1 : 0

  name = "rigger-ebs-keys"
  role = aws_iam_role.this["apply"].id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect    = "Allow"
        Action    = ["kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo"]
        Resource  = var.ebs_key_arns
        Condition = { StringLike = { "kms:ViaService" = "ec2.*.amazonaws.com" } }
      },
      {
        Effect   = "Allow"
        Action   = "kms:CreateGrant"
        Resource = var.ebs_key_arns
        Condition = {
          StringLike = { "kms:ViaService" = "ec2.*.amazonaws.com" }
          Bool       = { "kms:GrantIsForAWSResource" = "true" }
        }
      },
    ]
  })
}
