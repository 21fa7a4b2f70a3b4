resource "vault_policy" "this" {
  for_each = local.processes

  name   = "rigger-${each.key}"
  policy = file("${path.module}/policies/vault-${each.key}.hcl")

  # The policies tell a later account that the plain role names are taken, so they come second.
  depends_on = [vault_aws_secret_backend_role.this]
}

resource "vault_auth_backend" "approle" {
  count = var.kubernetes == null && !local.further_account && contains(local.new_mounts, "approle") ? 1 : 0

  type = "approle"
}

resource "vault_approle_auth_backend_role" "this" {
  for_each = var.kubernetes == null ? local.processes : []

  backend        = "approle"
  role_name      = "rigger-${each.key}"
  token_policies = [vault_policy.this[each.key].name]
  token_ttl      = local.token_seconds

  depends_on = [vault_auth_backend.approle]
}

resource "vault_kubernetes_auth_backend_role" "this" {
  for_each = var.kubernetes == null ? [] : local.processes

  backend                          = var.kubernetes.mount
  role_name                        = "rigger-${each.key}"
  bound_service_account_names      = [var.kubernetes["${each.key}_service_account"]]
  bound_service_account_namespaces = [var.kubernetes.namespace]
  token_policies                   = [vault_policy.this[each.key].name]
  token_ttl                        = local.token_seconds
}
