resource "vault_mount" "this" {
  for_each = setsubtract(local.new_mounts, ["approle"])

  path        = each.key
  type        = each.key
  description = local.mount_description

  lifecycle {
    # Removing the Transit mount deletes its keys.
    prevent_destroy = true
    # A mount that an earlier version of this module made keeps its description, by which sts.tf knows it.
    ignore_changes = [description]
  }
}

# Every version of every state is encrypted under this key, so Vault refuses to delete it.
resource "vault_transit_secret_backend_key" "state" {
  count = local.further_account ? 0 : 1

  backend          = "transit"
  name             = "rigger"
  deletion_allowed = false

  exportable             = var.exportable_key
  allow_plaintext_backup = var.exportable_key

  depends_on = [vault_mount.this]

  lifecycle {
    # This also refuses further_account in the state that holds the key and the logins.
    prevent_destroy = true
  }
}

moved {
  from = vault_transit_secret_backend_key.state
  to   = vault_transit_secret_backend_key.state[0]
}

# Whether this Vault serves Rigger already. The provider cannot ask that of the roles: it fails on an empty list.
data "vault_kv_secrets_list" "policies" {
  count = contains(var.existing_mounts, "aws") && var.further_account == null ? 1 : 0

  path = "sys/policies/acl"
}

locals {
  names_taken = var.further_account == true || anytrue([for policies in data.vault_kv_secrets_list.policies : contains(nonsensitive(policies.names), "rigger-api")])
  role_prefix = local.names_taken ? "rigger-${data.aws_caller_identity.current.account_id}" : "rigger"

  # The account that has the plain role names also holds what all accounts share.
  further_account = var.further_account != null ? var.further_account : vault_aws_secret_backend_role.this["apply"].name != "rigger-apply"
}

resource "vault_aws_secret_backend_role" "this" {
  for_each = aws_iam_role.this

  backend         = "aws"
  name            = "${local.role_prefix}-${each.key}"
  credential_type = "assumed_role"
  role_arns       = [each.value.arn]

  depends_on = [vault_mount.this]

  lifecycle {
    # A role keeps the name that it was made with, since rigger.yaml has it.
    ignore_changes = [name]
  }
}
