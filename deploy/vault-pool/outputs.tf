output "vault_auth" {
  description = "The worker.vault_auth of the pool's rigger.yaml. An AppRole also needs a secret_id, which is kept out of this state."
  value = merge(concat(
    [for login in vault_approle_auth_backend_role.this : { method = "approle", role_id = login.role_id }],
    [for login in vault_kubernetes_auth_backend_role.this : { method = "kubernetes", mount = login.backend, role = login.role_name }],
  )...)
}
