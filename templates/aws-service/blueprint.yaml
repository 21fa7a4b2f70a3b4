name: aws-service
title: Service on AWS
description: A network, PostgreSQL, a queue, a bucket and a role that may use just those, with the secret in Vault.
type: service

inputs:
  size: {title: Size of the database}
  storage_gb: {title: Storage of the database in GiB}
  multi_az: {title: Standby database in a second zone}
  final_snapshot: {title: Snapshot of the database at the destroy}
  force_destroy: {title: Delete the bucket's objects at the destroy}
  cidr: {page: Network and access}
  nat: {page: Network and access}
  trusted_services: {page: Network and access}
  trusted_role_arns: {page: Network and access}

members:
  network:
    blueprint: aws-vpc
    inputs:
      cidr: ${inputs.cidr}
      nat: ${inputs.nat}

  db:
    blueprint: aws-rds-postgres
    inputs:
      instance_class: ${inputs.size}
      storage_gb: ${inputs.storage_gb}
      multi_az: ${inputs.multi_az}
      final_snapshot: ${inputs.final_snapshot}
    references:
      subnet_ids: network.private_subnet_ids
      allowed_cidr_blocks: network.cidr

  queue:
    blueprint: aws-sqs-queue

  bucket:
    blueprint: aws-s3-bucket
    inputs:
      force_destroy: ${inputs.force_destroy}

  role:
    blueprint: aws-iam-role
    inputs:
      trusted_services: ${inputs.trusted_services}
      trusted_role_arns: ${inputs.trusted_role_arns}
    references:
      queue_arn: queue.arn
      bucket_arn: bucket.arn

outputs:
  vpc_id: network.vpc_id
  private_subnet_ids: network.private_subnet_ids
  public_subnet_ids: network.public_subnet_ids
  host: db.host
  port: db.port
  database: db.database
  username: db.username
  password: db.password
  database_url: db.url
  queue_url: queue.url
  queue_arn: queue.arn
  bucket_name: bucket.bucket_name
  bucket_arn: bucket.arn
  role_arn: role.arn

deliver: true

rules:
  - input: cidr
    condition: var.cidr == old.cidr
    error_message: The database cannot move to another network, so the range stays ${old.cidr}.
