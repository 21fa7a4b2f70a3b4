variable "name" {
  type = string
}

variable "protected" {
  type = bool
}

variable "text" {
  type    = string
  default = null

  validation {
    condition     = var.text != var.name
    error_message = "Only the plan knows the name."
  }
}

variable "count_of" {
  type    = number
  default = 7
}

variable "enabled" {
  type    = bool
  default = true
}

variable "owner" {
  type    = string
  default = "ops"

  validation {
    condition     = contains(["ops", "dev"], var.owner)
    error_message = "Nobody is called ${var.owner}."
  }
}

variable "ports" {
  type    = list(number)
  default = []
}

variable "zones" {
  type    = set(string)
  default = []
}

variable "labels" {
  type    = map(string)
  default = {}
}

variable "key" {
  type    = object({ name = string, size = optional(number, 1) })
  default = null

  validation {
    condition     = var.key == null ? true : var.key.size > 0
    error_message = "The size is positive."
  }
}

variable "pair" {
  type    = tuple([string, number])
  default = null
}

variable "anything" {
  default = null
}

variable "password" {
  type      = string
  default   = "long enough"
  sensitive = true

  validation {
    condition     = length(var.password) >= 8
    error_message = "The password ${var.password} is short."
  }
}

variable "pins" {
  type      = map(number)
  default   = {}
  sensitive = true
}

output "password" {
  value     = var.password
  sensitive = true
}
