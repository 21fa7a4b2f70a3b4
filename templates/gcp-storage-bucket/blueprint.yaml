name: gcp-storage-bucket
title: Cloud Storage bucket
description: A private bucket in Google Cloud, with versioning if you want it.
type: gcs-bucket
inputs:
  bucket_name: {}
  storage_class:
    choices: [STANDARD, NEARLINE, COLDLINE, ARCHIVE]
  versioning: {}
  force_destroy: {}
  labels: {}
lowercase: [bucket_name]
attributes:
  google_storage_bucket.this.labels: labels
  google_storage_bucket.this.storage_class: storage_class
  google_storage_bucket.this.versioning[0].enabled: versioning

replaces: [bucket_name]

rules:
  - input: bucket_name
    condition: '!can(regex("^goog|g[o0]{2}gle", coalesce(var.bucket_name, var.name)))'
    error_message: Google reserves the bucket names that start with goog or hold its name. Give the bucket another.
