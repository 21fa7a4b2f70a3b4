# Rigger fills name, resource_id and protected if they are declared. Every other variable is an input.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
}

variable "display_name" {
  description = "Sender's name on the topic's messages."
  type        = string
  default     = ""

  validation {
    condition     = length(var.display_name) <= 100
    error_message = "A display name has at most 100 characters."
  }
}
