# Set by Rigger.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
  nullable    = false
}

variable "resource_id" {
  description = "Id of the resource in Rigger. Its end keeps the role's name unique."
  type        = string
  nullable    = false
}

# Inputs.

variable "queue_arn" {
  description = "The queue whose messages the role may send, receive and delete."
  type        = string
  default     = null

  validation {
    condition     = var.queue_arn == null || can(regex("^arn:[a-z-]+:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]{1,80}(\\.fifo)?$", var.queue_arn))
    error_message = "Give the ARN of one queue, with no wildcard."
  }
}

variable "bucket_arn" {
  description = "The bucket whose objects the role may list, read, write and delete."
  type        = string
  default     = null

  validation {
    condition     = var.bucket_arn == null || can(regex("^arn:[a-z-]+:s3:::[A-Za-z0-9._-]{3,255}$", var.bucket_arn))
    error_message = "Give the ARN of one bucket, with no wildcard or path."
  }
}

variable "trusted_services" {
  description = "The AWS services that may act as the role, for workloads of this account alone."
  type        = set(string)
  default     = ["ecs-tasks.amazonaws.com"]
  nullable    = false

  validation {
    condition     = length(setsubtract(var.trusted_services, ["ecs-tasks.amazonaws.com", "lambda.amazonaws.com", "pods.eks.amazonaws.com"])) == 0
    error_message = "The services are ecs-tasks.amazonaws.com, lambda.amazonaws.com and pods.eks.amazonaws.com."
  }
}

variable "trusted_role_arns" {
  description = "Roles of the same account that may assume it, such as that of your instances. By default none may."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for arn in var.trusted_role_arns : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:role/[\\w+=,.@/-]+$", arn))])
    error_message = "Give the ARNs of roles, with no wildcard. A whole account or a user cannot be trusted."
  }

  validation {
    condition     = length(var.trusted_role_arns) <= 10
    error_message = "A trust policy has room for 10 roles."
  }

  validation {
    condition     = length(var.trusted_role_arns) + length(var.trusted_services) > 0
    error_message = "Name at least one service or role that may assume the role."
  }
}

variable "tags" {
  description = "Further AWS tags."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for key in keys(var.tags) : !can(regex("^(?i)(aws|rigger):", key))])
    error_message = "Tags that start with aws: or rigger: are reserved."
  }

  validation {
    condition     = length(var.tags) <= 48
    error_message = "There is room for 48 tags: AWS allows 50, of which two are Rigger's."
  }

  # A pattern counts characters as AWS does, where length() takes a letter and its accents for one.
  validation {
    condition     = alltrue([for key, value in var.tags : can(regex("^(?s).{1,128}$", key)) && can(regex("^(?s).{0,256}$", value))])
    error_message = "A tag has a key of 1 to 128 characters and a value of up to 256."
  }

  validation {
    condition     = alltrue([for key, value in var.tags : can(regex("^[\\pL\\pZ\\pN_.:/=+@-]*$", "${key}${value}"))])
    error_message = "A role's tags have only letters, digits, spaces and the signs _.:/=+-@."
  }

  validation {
    condition     = length(toset([for key in keys(var.tags) : lower(key)])) == length(var.tags)
    error_message = "IAM takes two keys that differ only in case for the same."
  }
}
