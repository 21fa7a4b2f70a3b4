locals {
  environment_readers = flatten([
    for team, environments in var.environment_readers : [
      for environment in environments : { name = "${team}-${environment}", folder = "${team}/${environment}" }
    ]
  ])

  # Each policy's name, and the folder that it reads.
  reader_folders = merge(
    { for team in var.secret_readers : team => team },
    { for reader in local.environment_readers : reader.name => reader.folder },
  )
}

resource "vault_policy" "reader" {
  for_each = local.reader_folders

  name   = "rigger-apps-${each.key}"
  policy = replace(file("${path.module}/policies/vault-reader.hcl"), "OWNER", each.value)

  lifecycle {
    precondition {
      condition     = length(local.reader_folders) == length(var.secret_readers) + length(local.environment_readers)
      error_message = "A group in secret_readers has the name of another group and its environment."
    }
  }
}
