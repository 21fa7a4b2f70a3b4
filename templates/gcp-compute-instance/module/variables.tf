# Set by Rigger.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
  nullable    = false
}

variable "resource_id" {
  description = "Id of the resource in Rigger. Its end keeps the instance's name unique."
  type        = string
  nullable    = false
}

variable "region" {
  description = "Region of the resource in Rigger."
  type        = string
  nullable    = false
}

variable "protected" {
  description = "Whether the resource is protected in Rigger."
  type        = bool
  default     = false
  nullable    = false
}

# Inputs.

variable "instance_type" {
  description = "Size of the instance. Changing it restarts the instance."
  type        = string
  default     = "e2-micro"
  nullable    = false
}

variable "zone" {
  description = "Zone of the instance, such as us-central1-b. By default, the region's zone b."
  type        = string
  default     = null

  validation {
    condition     = var.zone == null || can(regex("^[a-z]+-[a-z]+[0-9]+-[a-z]$", var.zone))
    error_message = "A zone is a region with a letter after it, such as us-central1-b."
  }
}

variable "image" {
  description = "Image or image family of the disk, as PROJECT/NAME. A newer image in a family changes no instance."
  type        = string
  default     = "debian-cloud/debian-12"
  nullable    = false
}

variable "disk_size_gb" {
  description = "Size of the disk. Changing it replaces the instance."
  type        = number
  default     = 10
  nullable    = false

  validation {
    condition     = var.disk_size_gb >= 10 && var.disk_size_gb <= 65536 && floor(var.disk_size_gb) == var.disk_size_gb
    error_message = "A disk has a whole number of GiB, from 10 to 65536."
  }
}

variable "disk_type" {
  description = "Kind of the disk."
  type        = string
  default     = "pd-balanced"
  nullable    = false
}

variable "subnetwork" {
  description = "Name or path of the subnetwork. By default, that of the network called default."
  type        = string
  default     = null
}

variable "network_tags" {
  description = "Tags by which firewall rules know the instance."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for tag in var.network_tags : can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", tag))])
    error_message = "A network tag has up to 63 letters, digits and hyphens, and starts with a letter."
  }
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
