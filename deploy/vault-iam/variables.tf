variable "vault_principal_arn" {
  description = "The IAM role or user that Vault's AWS secrets engine acts as. Only it may assume Rigger's roles."
  type        = string

  validation {
    condition     = can(regex("^arn:[a-z-]+:iam::[0-9]{12}:(role|user)/.+$", var.vault_principal_arn))
    error_message = "Give the ARN of an IAM role or user, such as arn:aws:iam::123456789012:role/vault."
  }
}

variable "services" {
  description = "Further services that blueprints may manage, beside instances, buckets and tables. policies/services.json has the rights of each."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(setsubtract(var.services, keys(local.services))) == 0
    error_message = "The services are ${join(", ", keys(local.services))}. For IAM, set service_roles or iam_boundary_arn."
  }
}

variable "service_roles" {
  description = "Lets aws-iam-role, and so aws-service, make roles. Each has a boundary that allows only messages and objects in this account."
  type        = bool
  default     = false
  nullable    = false
}

variable "iam_boundary_arn" {
  description = "Lets blueprints manage roles, policies and instance profiles under the path /rigger/. Each role must have this permissions boundary."
  type        = string
  default     = null

  validation {
    condition     = var.iam_boundary_arn == null || can(regex("^arn:[a-z-]+:iam::([0-9]{12}|aws):policy/.+$", var.iam_boundary_arn)) && !can(regex(":policy/rigger/", var.iam_boundary_arn))
    error_message = "Give the ARN of a managed policy outside the path /rigger/, where a run could change it."
  }
}

variable "instance_role_arns" {
  description = "The roles of the instance profiles that people may attach to their instances."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "ebs_key_arns" {
  description = "The customer-managed KMS keys that encrypt instances' disks, their images, or new disks by default."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for arn in var.ebs_key_arns : can(regex("^arn:[a-z-]+:kms:[a-z0-9*-]+:[0-9]{12}:key/[a-z0-9*-]+$", arn))])
    error_message = "Give each key's own ARN, such as arn:aws:kms:eu-west-1:123456789012:key/ID. In a policy, an alias grants nothing."
  }
}

variable "sts_region" {
  description = "The region whose STS endpoint Vault asks. By default the provider's for a new engine, and no change to one that exists."
  type        = string
  default     = null

  validation {
    condition     = var.sts_region == null || can(regex("^[a-z]+(-[a-z]+)+-[0-9]+$", var.sts_region))
    error_message = "Give a region, such as eu-west-1."
  }
}

variable "further_account" {
  description = "Adds only this account's roles, to a Vault that the module has set up for another account. By default, true if aws is among existing_mounts and Rigger's policies are there at the first apply."
  type        = bool
  default     = null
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

variable "database_worker" {
  description = "Makes the login of a worker that has the database, which reaches every account and the Transit key. Turn it off once pools serve every account."
  type        = bool
  default     = true
  nullable    = false
}

variable "exportable_key" {
  description = "Lets a Vault administrator back up the Transit key by itself. Vault cannot turn this off again."
  type        = bool
  default     = false
  nullable    = false
}

variable "environment_readers" {
  description = "The environments of each group, such as { team-a = [\"dev\", \"prod\"] }. Each gets a Vault policy rigger-apps-GROUP-ENVIRONMENT to read what Rigger delivers there."
  type        = map(set(string))
  default     = {}

  validation {
    condition = alltrue([
      for name in concat(keys(var.environment_readers), flatten(values(var.environment_readers))) : can(regex("^[a-z0-9][a-z0-9._-]*$", name))
    ])
    error_message = "Give each group's and environment's bare name, in lower case."
  }
}

variable "secret_readers" {
  description = "Groups, such as team-a, that each get a Vault policy rigger-apps-NAME to read all that Rigger delivers for them, in every environment."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for name in var.secret_readers : can(regex("^[a-z0-9][a-z0-9._-]*$", name))])
    error_message = "Give each group's bare name, in lower case."
  }
}
