# An owner's applications read what Rigger delivers for that owner.
path "secret/data/rigger/apps/OWNER/*" {
  capabilities = ["read"]
}

path "secret/metadata/rigger/apps/OWNER/*" {
  capabilities = ["read", "list"]
}
