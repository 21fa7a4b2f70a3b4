resource "google_storage_bucket" "this" {
  # 54 characters of the name, a hyphen and the suffix make the 63 that Google allows.
  name          = coalesce(var.bucket_name, "${substr(var.name, 0, 54)}-${substr(var.resource_id, -8, 8)}")
  location      = upper(var.region)
  storage_class = var.storage_class
  force_destroy = var.force_destroy
  labels        = var.labels

  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"

  versioning {
    enabled = var.versioning
  }
}
