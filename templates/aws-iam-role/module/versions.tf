terraform {
  required_version = ">= 1.9"

  required_providers {
    aws = {
      # With the host spelt out, OpenTofu and Terraform use the same mirror.
      source  = "registry.terraform.io/hashicorp/aws"
      version = "~> 6.46"
    }
  }
}
