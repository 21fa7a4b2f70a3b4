# Set by Rigger.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
  nullable    = false
}

variable "resource_id" {
  description = "Id of the resource in Rigger. Its end keeps the names in AWS unique."
  type        = string
  nullable    = false
}

variable "protected" {
  description = "Whether the resource is protected, which turns on deletion protection."
  type        = bool
  default     = false
  nullable    = false
}

# Inputs.

variable "instance_class" {
  description = "Instance class, such as db.t4g.small or db.m7g.large. Changing it restarts the database."
  type        = string
  default     = "db.t4g.micro"
  nullable    = false

  validation {
    condition     = can(regex("^db\\.[a-z][a-z0-9-]*\\.[a-z0-9.]+$", var.instance_class))
    error_message = "A class is db, a family and a size, such as db.t4g.small."
  }
}

variable "storage_gb" {
  description = "Size of the gp3 storage. It can grow but never shrink."
  type        = number
  default     = 20
  nullable    = false

  validation {
    condition     = var.storage_gb == floor(var.storage_gb) && var.storage_gb >= 20 && var.storage_gb <= 65536
    error_message = "Storage is 20 to 65,536 whole GiB."
  }
}

variable "engine_version" {
  description = "A major version, such as 17, within which AWS keeps the database up to date."
  type        = string
  default     = "17"
  nullable    = false

  validation {
    condition     = can(regex("^[1-9][0-9]$", var.engine_version))
    error_message = "Give a major version alone, such as 17."
  }
}

variable "database_name" {
  description = "Name of the first database. Changing it replaces the whole server. A restored one keeps its snapshot's."
  type        = string
  default     = "app"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z][a-z0-9_]{0,62}$", var.database_name))
    error_message = "A name starts with a letter, and has up to 63 letters, digits and underscores."
  }

  validation {
    condition     = !contains(["rdsadmin", "template0", "template1", "database", "user", "default"], var.database_name)
    error_message = "RDS or PostgreSQL reserves that name."
  }
}

variable "multi_az" {
  description = "Whether a standby takes over when the zone fails. It doubles the cost."
  type        = bool
  default     = false
  nullable    = false
}

variable "backup_days" {
  description = "How far back the database can be restored. 0 turns backups off."
  type        = number
  default     = 7
  nullable    = false

  validation {
    condition     = var.backup_days == floor(var.backup_days) && var.backup_days >= 0 && var.backup_days <= 35
    error_message = "Backups are kept for 0 to 35 whole days."
  }
}

variable "final_snapshot" {
  description = "Whether a destroy leaves a snapshot, which AWS bills until it is deleted."
  type        = bool
  default     = true
  nullable    = false
}

variable "restore_from" {
  description = "Name or ARN of a snapshot whose data the database begins with. Naming another replaces the whole server."
  type        = string
  default     = null

  validation {
    condition     = var.restore_from == null || can(regex("^(arn:[a-z-]+:rds:[a-z0-9-]+:[0-9]{12}:snapshot:)?(rds:|awsbackup:)?[a-z](-?[a-z0-9]){0,254}$", var.restore_from))
    error_message = "Give the name or the ARN of a snapshot, as rigger snapshots lists it."
  }
}

variable "subnet_ids" {
  description = "Subnets in at least two zones of one VPC. By default, those of the default VPC."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for id in var.subnet_ids : can(regex("^subnet-([0-9a-f]{8}|[0-9a-f]{17})$", id))])
    error_message = "A subnet's id is subnet- and 8 or 17 hexadecimal digits."
  }

  validation {
    condition     = length(var.subnet_ids) != 1 && length(var.subnet_ids) <= 20
    error_message = "RDS needs 2 to 20 subnets, in at least two zones."
  }
}

variable "allowed_security_group_ids" {
  description = "Whatever is in these groups may connect. By default nothing may."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for id in var.allowed_security_group_ids : can(regex("^sg-([0-9a-f]{8}|[0-9a-f]{17})$", id))])
    error_message = "A group's id is sg- and 8 or 17 hexadecimal digits."
  }
}

variable "allowed_cidr_blocks" {
  description = "IPv4 ranges that may connect, such as the VPC's own."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for block in var.allowed_cidr_blocks : try(cidrhost(block, 0) == split("/", block)[0], false) && !strcontains(block, ":")])
    error_message = "Give IPv4 ranges that start at their first address, such as 10.0.0.0/16."
  }
}

variable "tags" {
  description = "Further AWS tags."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for key in keys(var.tags) : !can(regex("^(?i)(aws|rigger):", key))])
    error_message = "Tags that start with aws: or rigger: are reserved."
  }

  validation {
    condition     = length(var.tags) <= 48
    error_message = "There is room for 48 tags: AWS allows 50, of which two are Rigger's."
  }

  # A pattern counts characters as AWS does, where length() takes a letter and its accents for one.
  validation {
    condition     = alltrue([for key, value in var.tags : can(regex("^(?s).{1,128}$", key)) && can(regex("^(?s).{0,256}$", value))])
    error_message = "A tag has a key of 1 to 128 characters and a value of up to 256."
  }
}
