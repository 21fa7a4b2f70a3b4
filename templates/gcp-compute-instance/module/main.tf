locals {
  # An instance's name starts with a letter. Every region has a zone b, and not every one an a.
  stem = can(regex("^[a-z]", var.name)) ? var.name : "vm-${var.name}"
  zone = coalesce(var.zone, "${var.region}-b")
}

resource "google_compute_instance" "this" {
  name         = "${substr(local.stem, 0, 54)}-${substr(var.resource_id, -8, 8)}"
  zone         = local.zone
  machine_type = var.instance_type
  tags         = var.network_tags
  labels       = var.labels
  metadata     = { enable-oslogin = "TRUE" }

  deletion_protection       = var.protected
  allow_stopping_for_update = true

  boot_disk {
    initialize_params {
      image = var.image
      size  = var.disk_size_gb
      type  = var.disk_type
    }
  }

  network_interface {
    network    = var.subnetwork == null ? "default" : null
    subnetwork = var.subnetwork
  }

  shielded_instance_config {
    enable_secure_boot = true
  }

  lifecycle {
    precondition {
      condition     = startswith(local.zone, "${var.region}-")
      error_message = "The zone ${local.zone} is not in ${var.region}."
    }
  }
}
