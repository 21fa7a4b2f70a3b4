output "account" {
  description = "The entry for this AWS account under accounts in rigger.yaml."
  value = {
    id        = data.aws_caller_identity.current.account_id
    role      = vault_aws_secret_backend_role.this["apply"].name
    plan_role = vault_aws_secret_backend_role.this["plan"].name
  }
}

output "vault_auth" {
  description = "The vault_auth of api and of worker in rigger.yaml. An AppRole also needs a secret_id, which is kept out of this state."
  value = merge(
    { for process, login in vault_approle_auth_backend_role.this : process => { method = "approle", role_id = login.role_id } },
    { for process, login in vault_kubernetes_auth_backend_role.this : process => { method = "kubernetes", mount = login.backend, role = login.role_name } },
  )
}

output "role_arns" {
  description = "The IAM roles, by phase. Vault's own identity needs sts:AssumeRole on them if it lives in another account."
  value       = { for phase, role in aws_iam_role.this : phase => role.arn }
}
