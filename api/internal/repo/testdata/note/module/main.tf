terraform {
  required_version = ">= 1.9"
}

variable "text" {
  description = "What the note says."
  type        = string
}

variable "password" {
  description = "What the note keeps to itself."
  type        = string
  sensitive   = true
}

resource "terraform_data" "note" {
  input = [var.text, var.password]
}
