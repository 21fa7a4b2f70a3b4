locals {
  # RDS takes 63 characters that start with a letter, and no two hyphens in a row.
  stem       = trim(replace(substr(can(regex("^[a-z]", var.name)) ? var.name : "db-${var.name}", 0, 48), "/-+/", "-"), "-")
  identifier = "${local.stem}-${substr(var.resource_id, -8, 8)}"
  port       = 5432
}

# Letters and digits alone need no escaping in a URL.
resource "random_password" "this" {
  length  = 40
  special = false
}

resource "aws_db_instance" "this" {
  identifier     = local.identifier
  engine         = "postgres"
  engine_version = var.engine_version
  instance_class = var.instance_class
  multi_az       = var.multi_az

  allocated_storage = var.storage_gb
  storage_type      = "gp3"
  storage_encrypted = true

  # RDS takes neither below 400 GiB. From there on it includes this much, and refuses the 3,000 IOPS that the provider
  # would carry over.
  iops               = var.storage_gb >= 400 ? 12000 : null
  storage_throughput = var.storage_gb >= 400 ? 500 : null

  snapshot_identifier = var.restore_from

  # A restore keeps the snapshot's names. To ask for others would replace the database at every apply.
  db_name  = var.restore_from == null ? var.database_name : null
  username = var.restore_from == null ? "owner" : null
  password = random_password.this.result
  port     = local.port

  db_subnet_group_name   = one(aws_db_subnet_group.this[*].name)
  vpc_security_group_ids = [aws_security_group.this.id]
  publicly_accessible    = false

  backup_retention_period   = var.backup_days
  copy_tags_to_snapshot     = true
  skip_final_snapshot       = !var.final_snapshot
  final_snapshot_identifier = "${local.identifier}-final"
  deletion_protection       = var.protected

  # Left to the maintenance window, a change would read as drift until then.
  apply_immediately           = true
  allow_major_version_upgrade = true

  tags = var.tags
}
