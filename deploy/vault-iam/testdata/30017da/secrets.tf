resource "vault_mount" "this" {
  for_each = setsubtract(["aws", "transit"], var.existing_mounts)

  path = each.key
  type = each.key

  lifecycle {
    # Removing the Transit mount deletes its keys.
    prevent_destroy = true
  }
}

# Every version of every state is encrypted under this key, so Vault refuses to delete it.
resource "vault_transit_secret_backend_key" "state" {
  backend          = "transit"
  name             = "rigger"
  deletion_allowed = false

  exportable             = var.exportable_key
  allow_plaintext_backup = var.exportable_key

  depends_on = [vault_mount.this]
}

resource "vault_aws_secret_backend_role" "this" {
  for_each = aws_iam_role.this

  backend         = "aws"
  name            = each.value.name
  credential_type = "assumed_role"
  role_arns       = [each.value.arn]

  depends_on = [vault_mount.this]
}
