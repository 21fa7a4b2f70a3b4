data "aws_caller_identity" "current" {}

data "aws_partition" "current" {}

data "aws_region" "current" {}

locals {
  # Each has an IAM role named rigger-PHASE, with the rights in policies/iam-PHASE.json, and a Vault role.
  phases = toset(["plan", "apply"])

  # Each has a Vault policy and a login named rigger-PROCESS, with the rights in policies/vault-PROCESS.hcl.
  processes = toset(local.further_account ? [] : var.database_worker ? ["api", "worker"] : ["api"])

  new_mounts = setsubtract(var.further_account == true ? [] : ["aws", "transit", "approle"], var.existing_mounts)

  token_seconds = 3600
}
