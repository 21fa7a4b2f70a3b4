# The API encrypts and decrypts sensitive inputs and state. It cannot get cloud credentials.

path "transit/datakey/plaintext/rigger" {
  capabilities = ["update"]
}

path "transit/decrypt/rigger" {
  capabilities = ["update"]
}

# The outputs that owners ask to have delivered. A pool's workers leave that to the API.
path "secret/data/rigger/apps/*" {
  capabilities = ["create", "read", "update"]
}

path "secret/metadata/rigger/apps/*" {
  capabilities = ["create", "read", "update", "delete"]
}
