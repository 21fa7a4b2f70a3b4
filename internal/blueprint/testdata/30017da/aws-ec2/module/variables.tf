# Set by Rigger.

variable "name" {
  description = "Name of the resource in Rigger."
  type        = string
  nullable    = false
}

variable "resource_id" {
  description = "Id of the resource in Rigger. Its end keeps the security group's name unique."
  type        = string
  nullable    = false
}

variable "protected" {
  description = "Whether EC2 refuses to terminate the instance."
  type        = bool
  default     = false
  nullable    = false
}

# Instance.

variable "instance_type" {
  description = "EC2 instance type, such as t3.micro. Another type resizes the instance, which restarts it; another architecture replaces it."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]*\\.[a-z0-9-]+$", var.instance_type))
    error_message = "An instance type is a family and a size, such as t3.micro."
  }
}

variable "ami" {
  description = "Image to launch. By default, the newest Amazon Linux 2023 for the type's architecture on the day of the launch. Changing it replaces the instance."
  type        = string
  default     = null

  validation {
    condition     = var.ami == null || can(regex("^ami-[0-9a-f]{8,17}$", var.ami))
    error_message = "An image id is ami- followed by 8 to 17 hexadecimal digits."
  }
}

variable "user_data" {
  description = "Script or cloud-init document for the first boot. It is committed to the repository, so keep secrets out. Changing it replaces the instance."
  type        = string
  default     = null

  validation {
    condition     = var.user_data == null ? true : length(var.user_data) <= 16384
    error_message = "EC2 accepts at most 16 KiB of user data."
  }
}

variable "instance_profile" {
  description = "Name of the IAM instance profile whose role the instance takes."
  type        = string
  default     = null

  validation {
    condition     = var.instance_profile == null || can(regex("^[\\w+=,.@-]{1,128}$", var.instance_profile))
    error_message = "Give the name of the instance profile, not its ARN."
  }
}

variable "key_name" {
  description = "Name of the EC2 key pair for SSH. Changing it replaces the instance."
  type        = string
  default     = null

  validation {
    condition     = var.key_name == null || can(regex("^[ -~]{1,255}$", var.key_name))
    error_message = "The name of a key pair has 1 to 255 ASCII characters."
  }
}

variable "require_imdsv2" {
  description = "Whether the metadata service demands session tokens. Turn it off only for software that needs IMDSv1."
  type        = bool
  default     = true
  nullable    = false
}

# Root disk.

variable "disk_size_gb" {
  description = "Size of the root disk in GiB. It can grow in place, but never shrink."
  type        = number
  default     = 20
  nullable    = false

  validation {
    condition     = var.disk_size_gb >= 1 && var.disk_size_gb <= 65536 && floor(var.disk_size_gb) == var.disk_size_gb
    error_message = "The disk size is a whole number of GiB from 1 to 65536."
  }
}

variable "disk_type" {
  description = "EBS volume type of the root disk."
  type        = string
  default     = "gp3"
  nullable    = false

  validation {
    condition     = contains(["gp3", "gp2", "io1", "io2", "standard"], var.disk_type)
    error_message = "A root disk is gp3, gp2, io1, io2 or standard."
  }
}

variable "disk_encrypted" {
  description = "Whether the root disk must be encrypted. Turning it on for an unencrypted disk replaces the instance."
  type        = bool
  default     = true
  nullable    = false
}

# Network.

variable "subnet_id" {
  description = "Subnet to launch in. By default, one of the region's default VPC. Changing it replaces the instance."
  type        = string
  default     = null

  validation {
    condition     = var.subnet_id == null || can(regex("^subnet-[0-9a-f]{8,17}$", var.subnet_id))
    error_message = "A subnet id is subnet- followed by 8 to 17 hexadecimal digits."
  }
}

variable "create_security_group" {
  description = "Whether the instance gets a security group of its own."
  type        = bool
  default     = true
  nullable    = false
}

variable "security_group_ids" {
  description = "Shared security groups to join. They are never changed or deleted."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for id in var.security_group_ids : can(regex("^sg-[0-9a-f]{8,17}$", id))])
    error_message = "A security group id is sg- followed by 8 to 17 hexadecimal digits."
  }

  validation {
    condition     = var.create_security_group || length(var.security_group_ids) > 0
    error_message = "An instance without a security group of its own needs a shared one."
  }
}

# The attributes are those of the provider's rule, so that a rule opened by hand can be accepted as it stands.
variable "ingress" {
  description = "Traffic that the instance's own security group admits. A rule without to_port opens one port."
  type = list(object({
    from_port        = number
    to_port          = optional(number)
    protocol         = optional(string, "tcp")
    cidr_blocks      = optional(list(string), [])
    ipv6_cidr_blocks = optional(list(string), [])
    prefix_list_ids  = optional(list(string), [])
    security_groups  = optional(set(string), [])
    self             = optional(bool, false)
    description      = optional(string, "")
  }))
  default  = []
  nullable = false

  validation {
    condition     = var.create_security_group || length(var.ingress) == 0
    error_message = "Ingress rules need create_security_group: shared groups are never changed."
  }

  validation {
    condition     = alltrue([for rule in var.ingress : can(regex("^(tcp|udp|icmp|icmpv6|-1|[0-9]{1,3})$", lower(rule.protocol)))])
    error_message = "A rule's protocol is tcp, udp, icmp, icmpv6, a protocol number, or -1 for all."
  }

  validation {
    condition = alltrue([
      for rule in var.ingress : 0 <= rule.from_port && rule.from_port <= coalesce(rule.to_port, rule.from_port) && coalesce(rule.to_port, rule.from_port) <= 65535
      if contains(["tcp", "udp"], lower(rule.protocol))
    ])
    error_message = "Ports run from 0 to 65535, and from_port is not above to_port."
  }

  validation {
    condition     = alltrue([for rule in var.ingress : rule.from_port == 0 && coalesce(rule.to_port, 0) == 0 if rule.protocol == "-1"])
    error_message = "A rule for all protocols has no ports: set from_port to 0."
  }

  validation {
    condition = alltrue([
      for rule in var.ingress : rule.self || length(concat(rule.cidr_blocks, rule.ipv6_cidr_blocks, rule.prefix_list_ids)) + length(rule.security_groups) > 0
    ])
    error_message = "Each rule needs a source: cidr_blocks, ipv6_cidr_blocks, prefix_list_ids, security_groups or self."
  }

  validation {
    condition = alltrue([
      for block in flatten([for rule in var.ingress : concat(rule.cidr_blocks, rule.ipv6_cidr_blocks)]) : can(cidrhost(block, 0))
    ])
    error_message = "Write each address range in CIDR notation, such as 10.0.0.0/16 or 203.0.113.7/32."
  }
}

# Tags.

variable "name_tag" {
  description = "Value of the Name tag. By default, the resource's name; empty for no Name tag."
  type        = string
  default     = null

  validation {
    condition     = var.name_tag == null ? true : length(var.name_tag) <= 256
    error_message = "A tag's value has at most 256 characters."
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

  # The console leaves a Name tag with no value when a name is cleared, and an empty name_tag means no tag.
  validation {
    condition     = try(var.tags["Name"], "") == ""
    error_message = "Set the Name tag through name_tag."
  }

  validation {
    condition     = length(var.tags) <= 47 && alltrue([for key, value in var.tags : length(key) >= 1 && length(key) <= 128 && length(value) <= 256])
    error_message = "There is room for 47 tags, with keys of 1 to 128 characters and values of up to 256."
  }
}
