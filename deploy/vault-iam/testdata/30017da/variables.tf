variable "vault_principal_arn" {
  description = "The IAM role or user that Vault's AWS secrets engine acts as. Only it may assume Rigger's roles."
  type        = string

  validation {
    condition     = can(regex("^arn:[a-z-]+:iam::[0-9]{12}:(role|user)/.+$", var.vault_principal_arn))
    error_message = "Give the ARN of an IAM role or user, such as arn:aws:iam::123456789012:role/vault."
  }
}

variable "instance_role_arns" {
  description = "The roles of the instance profiles that people may attach to their instances."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "existing_mounts" {
  description = "Those of aws, transit and approle that Vault already has at these paths, and that the module leaves alone."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(setsubtract(var.existing_mounts, ["aws", "transit", "approle"])) == 0
    error_message = "The mounts are aws, transit and approle."
  }
}

variable "kubernetes" {
  description = "Binds the API and the worker to service accounts of an existing Kubernetes auth method, in place of AppRoles."
  type = object({
    namespace              = string
    mount                  = optional(string, "kubernetes")
    api_service_account    = optional(string, "rigger-api")
    worker_service_account = optional(string, "rigger-worker")
  })
  default = null
}

variable "exportable_key" {
  description = "Lets a Vault administrator back up the Transit key by itself. Vault cannot turn this off again."
  type        = bool
  default     = false
  nullable    = false
}
