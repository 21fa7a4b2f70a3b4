terraform {
  required_version = ">= 1.9"

  required_providers {
    google = {
      source  = "registry.terraform.io/hashicorp/google"
      version = "~> 7.33"
    }
    vault = {
      source  = "registry.terraform.io/hashicorp/vault"
      version = "~> 5.9"
    }
  }
}
