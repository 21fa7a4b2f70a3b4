mock_provider "aws" {}

variables {
  name        = "a-name-of-sixty-three-characters-which-leaves-no-room-for-an-id"
  resource_id = "0192f3a4-5b6c-7d8e-9f01-23456789abcd"
}

run "a_new_bucket_is_private_and_encrypted" {
  command = plan

  variables {
    versioning = true
  }

  assert {
    condition     = length(aws_s3_bucket.this.bucket) == 63 && endswith(aws_s3_bucket.this.bucket, "-6789abcd")
    error_message = "A long name must be cut to make room for the suffix."
  }

  assert {
    condition     = aws_s3_bucket_public_access_block.this[0].block_public_policy && length(aws_s3_bucket_server_side_encryption_configuration.this) == 1
    error_message = "Public access must be blocked, and encryption set."
  }

  assert {
    condition     = aws_s3_bucket_versioning.this[0].versioning_configuration[0].status == "Enabled" && !aws_s3_bucket.this.force_destroy
    error_message = "Versions must be kept, and objects survive a destroy."
  }
}

run "an_adopted_bucket_keeps_its_settings" {
  command = plan

  variables {
    bucket_name = "old.example"
    harden      = false
  }

  assert {
    condition     = aws_s3_bucket.this.bucket == "old.example"
    error_message = "The given name must be used as it is."
  }

  assert {
    condition     = length(aws_s3_bucket_public_access_block.this) + length(aws_s3_bucket_server_side_encryption_configuration.this) + length(aws_s3_bucket_versioning.this) == 0
    error_message = "No setting of the bucket may be managed."
  }
}
