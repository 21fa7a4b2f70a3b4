# Set by Rigger.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
  nullable    = false
}

variable "resource_id" {
  description = "Id of the resource in Rigger. Its end keeps the names in AWS unique."
  type        = string
  nullable    = false
}

# Inputs.

variable "fifo" {
  description = "Whether messages keep their order and come once. Changing it replaces the queue."
  type        = bool
  default     = false
  nullable    = false
}

variable "visibility_timeout_seconds" {
  description = "How long a message that was received stays hidden from other readers."
  type        = number
  default     = 30
  nullable    = false

  validation {
    condition     = var.visibility_timeout_seconds == floor(var.visibility_timeout_seconds) && var.visibility_timeout_seconds >= 0 && var.visibility_timeout_seconds <= 43200
    error_message = "The timeout is 0 to 43,200 whole seconds, which is 12 hours."
  }
}

variable "message_retention_seconds" {
  description = "How long an unread message is kept. 345600 is four days."
  type        = number
  default     = 345600
  nullable    = false

  validation {
    condition     = var.message_retention_seconds == floor(var.message_retention_seconds) && var.message_retention_seconds >= 60 && var.message_retention_seconds <= 1209600
    error_message = "A message is kept for 60 to 1,209,600 whole seconds, which is 14 days."
  }
}

variable "delay_seconds" {
  description = "How long a new message waits before it can be received."
  type        = number
  default     = 0
  nullable    = false

  validation {
    condition     = var.delay_seconds == floor(var.delay_seconds) && var.delay_seconds >= 0 && var.delay_seconds <= 900
    error_message = "The delay is 0 to 900 whole seconds."
  }
}

variable "max_receive_count" {
  description = "After this many receipts a message moves to a dead-letter queue. By default there is no such queue."
  type        = number
  default     = null

  validation {
    condition     = var.max_receive_count == null ? true : var.max_receive_count == floor(var.max_receive_count) && var.max_receive_count >= 1 && var.max_receive_count <= 1000
    error_message = "The count is a whole number from 1 to 1,000."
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
}
