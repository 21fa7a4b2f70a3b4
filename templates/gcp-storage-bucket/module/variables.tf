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

variable "region" {
  description = "Region of the resource in Rigger."
  type        = string
  nullable    = false
}

# Inputs.

variable "bucket_name" {
  description = "Name of the bucket, unique in all of Google Cloud. By default, the resource's name with a suffix. Changing it replaces the bucket."
  type        = string
  default     = null

  validation {
    condition     = var.bucket_name == null || can(regex("^[a-z0-9][a-z0-9._-]{1,61}[a-z0-9]$", var.bucket_name))
    error_message = "A bucket's name has 3 to 63 letters, digits, dots, underscores and hyphens, with a letter or digit at each end."
  }
}

variable "storage_class" {
  description = "The class of new objects. The colder ones cost less to keep and more to read."
  type        = string
  default     = "STANDARD"
  nullable    = false
}

variable "versioning" {
  description = "Whether to keep every version of an object."
  type        = bool
  default     = false
  nullable    = false
}

variable "force_destroy" {
  description = "Whether destroying the bucket deletes the objects in it. Otherwise only an empty bucket can be destroyed."
  type        = bool
  default     = false
  nullable    = false
}

variable "labels" {
  description = "Further labels."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for key in keys(var.labels) : !can(regex("^(rigger|goog)-", key))])
    error_message = "Labels that start with rigger- or goog- are reserved."
  }

  validation {
    condition     = length(var.labels) <= 62
    error_message = "There is room for 62 labels: Google allows 64, of which two are Rigger's."
  }

  validation {
    condition = alltrue([
      for key, value in var.labels :
      can(regex("^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\pN_-]{0,62}$", key)) && can(regex("^[\\p{Ll}\\p{Lo}\\pN_-]{0,63}$", value))
    ])
    error_message = "A label's key and value have up to 63 small letters, digits, underscores and hyphens, and a key starts with a letter."
  }
}
