# The API encrypts sensitive inputs and decrypts state. It cannot get AWS credentials.

path "transit/datakey/plaintext/rigger" {
  capabilities = ["update"]
}

path "transit/decrypt/rigger" {
  capabilities = ["update"]
}
