terraform {
  required_version = ">= 1.9"

  required_providers {
    google = {
      # With the host spelt out, OpenTofu and Terraform use the same mirror.
      source  = "registry.terraform.io/hashicorp/google"
      version = "~> 7.33"
    }
  }
}
