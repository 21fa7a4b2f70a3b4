variable "project" {
  description = "Id of the Google project. Use the module once for each."
  type        = string
}

variable "vault_service_account" {
  description = "Email of the service account that Vault's Google Cloud secrets engine runs as."
  type        = string
}

variable "mount" {
  description = "Path of that engine, which is mounted and configured already."
  type        = string
  default     = "gcp"
}

variable "extra_roles" {
  description = "Further roles in the project, for your own blueprints: those that apply, and those that only read."
  type        = object({ apply = optional(set(string), []), plan = optional(set(string), []) })
  default     = {}
}

variable "token_ttl_seconds" {
  description = "How long a token lasts. By default, an hour. Vault heeds it only up to max_ttl in the engine's config."
  type        = number
  default     = null
}
