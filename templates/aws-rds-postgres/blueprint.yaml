name: aws-rds-postgres
title: PostgreSQL database
description: A private, encrypted database on RDS, with backups and a password that Rigger makes.
type: database
lowercase: [instance_class, engine_version, database_name, subnet_ids, allowed_security_group_ids, allowed_cidr_blocks,
  restore_from]
attributes:
  aws_db_instance.this.instance_class: instance_class
  aws_db_instance.this.allocated_storage: storage_gb
  aws_db_instance.this.multi_az: multi_az
  aws_db_instance.this.backup_retention_period: backup_days
  aws_db_instance.this.tags: tags

inputs:
  instance_class: {title: Size}
  storage_gb: {title: Storage in GiB}
  engine_version: {title: PostgreSQL version}
  database_name: {}
  multi_az: {title: Standby in a second zone}
  backup_days: {title: Days of backups}
  final_snapshot: {title: Snapshot at the destroy}
  restore_from: {title: Restore from a snapshot, snapshot_of: aws_db_instance}
  tags: {}
  subnet_ids: {title: Subnets, page: Network, pick: aws-vpc.private_subnet_ids}
  allowed_security_group_ids: {title: Security groups that may connect, page: Network, pick: aws-ec2.security_group_id}
  allowed_cidr_blocks: {title: Address ranges that may connect, page: Network}

restarts: [instance_class, engine_version]
replaces_if:
  database_name: var.restore_from == null && old.restore_from == null
  restore_from: var.restore_from != null

operations:
  rotate: {title: Rotate the password, replace: [random_password.this], despite_protection: true}

rules:
  - input: storage_gb
    condition: fresh || var.storage_gb == old.storage_gb || var.storage_gb >= old.storage_gb * 1.1
    error_message: Storage never shrinks, and grows by a tenth at least. This database has ${old.storage_gb} GiB.

  - input: engine_version
    condition: fresh || tonumber(split(".", var.engine_version)[0]) >= tonumber(split(".", old.engine_version)[0])
    error_message: A database cannot go back to an earlier version. This one has ${old.engine_version}.

  - input: subnet_ids
    condition: fresh || (length(var.subnet_ids) == 0) == (length(old.subnet_ids) == 0)
    error_message: A database cannot move to or from the default VPC.

  - input: storage_gb
    digests:
      - sha256:511797f849417730587c9b3baf33c603e2ca144ebe61e5c52cbd510bb1e1672f
    condition: fresh || var.storage_gb < 400 || old.storage_gb >= 400
    error_message: This version cannot grow to 400 GiB or more. Upgrade the resource first.

  - input: tags
    condition: 'alltrue([for key, value in var.tags : can(regex("^[\\p{L}\\p{Z}\\p{N}_.:/=+@-]*$", "${key}${value}"))])'
    error_message: A database's tags have only letters, digits, spaces and the signs _.:/=+-@.

  - input: tags
    condition: '!anytrue([for text in concat(keys(var.tags), values(var.tags)) : can(regex("^(?i)(aws|rds):", text))])'
    error_message: RDS reserves the keys and values that start with aws or rds and a colon.
