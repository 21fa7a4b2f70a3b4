resource "vault_policy" "reader" {
  for_each = var.secret_readers

  name   = "rigger-apps-${each.key}"
  policy = replace(file("${path.module}/policies/vault-reader.hcl"), "OWNER", each.key)
}
