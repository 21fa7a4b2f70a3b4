# Set by Rigger.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
  nullable    = false
}

# Inputs.

variable "cidr" {
  description = "IPv4 addresses of the network, between /16 and /24. Changing them replaces it."
  type        = string
  default     = "10.0.0.0/16"
  nullable    = false

  validation {
    condition     = can(cidrhost(var.cidr, 0)) && can(regex("^[0-9.]+/(1[6-9]|2[0-4])$", var.cidr))
    error_message = "Give an IPv4 range between /16 and /24, such as 10.20.0.0/16."
  }

  validation {
    condition     = try(cidrhost(var.cidr, 0) == split("/", var.cidr)[0], true)
    error_message = "A range starts at its first address, here ${try(cidrhost(var.cidr, 0), "")}."
  }

  validation {
    condition     = !can(regex("^(0|127|169\\.254|22[4-9]|23[0-9])\\.", var.cidr))
    error_message = "AWS does not allow 0.0.0.0/8, 127.0.0.0/8, 169.254.0.0/16 or 224.0.0.0/4."
  }
}

variable "zone_count" {
  description = "How many availability zones get subnets. Adding one leaves the others as they are."
  type        = number
  default     = 2
  nullable    = false

  validation {
    condition     = var.zone_count == floor(var.zone_count) && var.zone_count >= 1 && var.zone_count <= 4
    error_message = "Choose 1 to 4 zones."
  }
}

variable "nat" {
  description = "How private subnets reach the internet. A gateway is billed by the hour, and per_zone outlasts the loss of a zone."
  type        = string
  default     = "none"
  nullable    = false

  validation {
    condition     = contains(["none", "single", "per_zone"], var.nat)
    error_message = "Choose none, single or per_zone."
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
    condition     = length(var.tags) <= 47
    error_message = "There is room for 47 tags: AWS allows 50, of which one is the Name and two are Rigger's."
  }

  # A pattern counts characters as AWS does, where length() takes a letter and its accents for one.
  validation {
    condition     = alltrue([for key, value in var.tags : can(regex("^(?s).{1,128}$", key)) && can(regex("^(?s).{0,256}$", value))])
    error_message = "A tag has a key of 1 to 128 characters and a value of up to 256."
  }
}
