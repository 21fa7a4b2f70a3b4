mock_provider "aws" {}

variables {
  name        = "9-lives--of-sixty-three-characters-that-leave-no-room-for-an-id"
  resource_id = "0192f3a4-5b6c-7d8e-9f01-23456789abcd"
}

run "a_new_database_is_private_encrypted_and_closed" {
  command = plan

  variables {
    protected = true
  }

  assert {
    condition     = can(regex("^[a-z](-?[a-z0-9]){0,62}$", aws_db_instance.this.final_snapshot_identifier)) && length(aws_db_instance.this.final_snapshot_identifier) <= 63
    error_message = "Any name must give identifiers that RDS takes."
  }

  assert {
    condition     = aws_db_instance.this.storage_encrypted && aws_db_instance.this.deletion_protection && !aws_db_instance.this.publicly_accessible
    error_message = "It must be encrypted, protected and private."
  }

  assert {
    condition     = length(aws_security_group.this.ingress) == 0
    error_message = "Nothing may connect unless it is let in."
  }
}

run "from_400_gib_the_storage_has_the_baseline_of_four_volumes" {
  command = plan

  variables {
    storage_gb = 400
  }

  assert {
    condition     = aws_db_instance.this.iops == 12000 && aws_db_instance.this.storage_throughput == 500
    error_message = "RDS refuses less."
  }
}

run "a_restore_leaves_the_names_to_the_snapshot" {
  variables {
    restore_from = "rds:orders-2030-01-31-04-10"
  }

  assert {
    condition     = aws_db_instance.this.db_name != var.database_name && aws_db_instance.this.username != "owner"
    error_message = "RDS ignores both, and the provider would then replace the database."
  }
}
