mock_provider "google" {}

variables {
  name        = "a-name-of-sixty-three-characters-which-leaves-no-room-for-an-id"
  resource_id = "0192f3a4-5b6c-7d8e-9f01-23456789abcd"
  region      = "us-central1"
}

run "a_bucket_is_private_and_its_name_fits" {
  command = plan

  assert {
    condition     = length(google_storage_bucket.this.name) == 63 && google_storage_bucket.this.public_access_prevention == "enforced"
    error_message = "A long name must be cut to make room for the suffix, and the bucket be private."
  }
}

run "a_label_in_capitals_is_refused" {
  command = plan

  variables {
    labels = { Team = "a" }
  }

  expect_failures = [var.labels]
}
