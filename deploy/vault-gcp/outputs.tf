output "account" {
  description = "The project's entry under accounts in rigger.yaml."
  value = {
    id        = var.project
    engine    = "gcp"
    mount     = var.mount
    role      = vault_gcp_secret_impersonated_account.rigger["apply"].impersonated_account
    plan_role = vault_gcp_secret_impersonated_account.rigger["plan"].impersonated_account
  }
}
