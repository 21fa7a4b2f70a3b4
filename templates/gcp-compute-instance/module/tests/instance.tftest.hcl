mock_provider "google" {}

variables {
  name        = "9-lives"
  resource_id = "0192f3a4-5b6c-7d8e-9f01-23456789abcd"
  region      = "us-central1"
}

run "an_instance_has_a_valid_name_and_no_public_address" {
  command = plan

  assert {
    condition     = google_compute_instance.this.name == "vm-9-lives-6789abcd" && length(google_compute_instance.this.network_interface[0].access_config) == 0
    error_message = "The name must start with a letter, and the instance be private."
  }
}

run "a_zone_of_another_region_is_refused" {
  command = plan

  variables {
    zone = "europe-west1-b"
  }

  expect_failures = [google_compute_instance.this]
}
