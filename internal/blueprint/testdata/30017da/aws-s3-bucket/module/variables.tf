# Set by Rigger.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
  nullable    = false
}

variable "resource_id" {
  description = "Id of the resource in Rigger. Its end keeps the bucket's name unique."
  type        = string
  nullable    = false
}

# Inputs.

variable "bucket_name" {
  description = "Name of the bucket, unique in all of AWS. By default, the resource's name with a suffix. Changing it replaces the bucket."
  type        = string
  default     = null

  validation {
    condition     = var.bucket_name == null || can(regex("^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$", var.bucket_name))
    error_message = "A bucket's name has 3 to 63 letters, digits, dots and hyphens, with a letter or digit at each end."
  }
}

variable "versioning" {
  description = "Whether to keep every version of an object. No suspends versioning; by default it is not managed."
  type        = bool
  default     = null
}

variable "force_destroy" {
  description = "Whether destroying the bucket deletes the objects in it. Otherwise only an empty bucket can be destroyed."
  type        = bool
  default     = false
  nullable    = false
}

variable "harden" {
  description = "Whether to block public access and set default encryption. An adopted bucket keeps its own settings while this is off."
  type        = bool
  default     = true
  nullable    = false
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
    condition     = length(var.tags) <= 48 && alltrue([for key, value in var.tags : length(key) >= 1 && length(key) <= 128 && length(value) <= 256])
    error_message = "There is room for 48 tags, with keys of 1 to 128 characters and values of up to 256."
  }
}
