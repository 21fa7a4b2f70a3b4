data "aws_caller_identity" "current" {}

locals {
  # Each has an IAM role and a Vault role named rigger-PHASE, with the rights in policies/iam-PHASE.json.
  phases = toset(["plan", "apply"])

  # Each has a Vault policy and a login named rigger-PROCESS, with the rights in policies/vault-PROCESS.hcl.
  processes = toset(["api", "worker"])

  token_seconds = 3600
}
