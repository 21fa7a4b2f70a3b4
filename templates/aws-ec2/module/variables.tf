# A validation here refuses only what no instance can have, since Terraform runs it for adopted and upgraded ones too.
# What holds for a new value or for a change is among the rules of blueprint.yaml.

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
    condition     = var.ami == null || can(regex("^ami-([0-9a-f]{8}|[0-9a-f]{17})$", var.ami))
    error_message = "An image id is ami- followed by 8 or 17 hexadecimal digits."
  }
}

variable "user_data" {
  description = "Script or cloud-init document for the first boot. It is committed to the repository, so keep secrets out. Changing it replaces the instance."
  type        = string
  default     = null

  # EC2 counts bytes, which length() does not. 16,384 of them make 21,846 digits of base64.
  validation {
    condition     = var.user_data == null ? true : length(replace(base64encode(replace(var.user_data, "\r\n", "\n")), "=", "")) <= 21846
    error_message = "EC2 accepts at most 16 KiB of user data, counted in bytes. A longer script may fit when gzipped, as user_data_base64."
  }
}

variable "user_data_base64" {
  description = "User data that is not text, such as a gzipped cloud-init document, in base64. It takes the place of user_data. Changing it replaces the instance."
  type        = string
  default     = null

  validation {
    condition     = var.user_data_base64 == null || var.user_data == null
    error_message = "Give the user data as text or in base64, not both."
  }

  validation {
    condition     = var.user_data_base64 == null || can(regex("^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$", replace(var.user_data_base64, "/\\s/", "")))
    error_message = "Write it in standard base64, with its padding, as the base64 program does."
  }

  validation {
    condition     = var.user_data_base64 == null ? true : length(replace(var.user_data_base64, "/[\\s=]/", "")) <= 21846
    error_message = "EC2 accepts at most 16 KiB of user data, counted before it is encoded."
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

  validation {
    condition = (
      var.disk_size_gb >= (contains(["io1", "io2"], var.disk_type) ? 4 : 1) &&
      var.disk_size_gb <= try({ gp2 = 16384, io1 = 16384, standard = 1024 }[var.disk_type], 65536)
    )
    error_message = "A disk of type ${var.disk_type} has ${try({ gp2 = "1 to 16384", io1 = "4 to 16384", io2 = "4 to 65536", standard = "1 to 1024" }[var.disk_type], "1 to 65536")} GiB."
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

variable "disk_iops" {
  description = "Operations a second to provision for the root disk. The types io1 and io2 need it; gp3 has 3000 without it."
  type        = number
  default     = null

  validation {
    condition     = var.disk_iops == null ? true : floor(var.disk_iops) == var.disk_iops
    error_message = "IOPS are a whole number."
  }

  validation {
    condition     = var.disk_iops == null || var.disk_type != "gp3" ? true : var.disk_iops >= 3000 && var.disk_iops <= min(80000, max(3000, 500 * var.disk_size_gb))
    error_message = "A gp3 disk takes 3000 to 80000 IOPS, and above 3000 at most 500 for each GiB."
  }

  validation {
    condition     = var.disk_iops == null || var.disk_type != "io1" ? true : var.disk_iops >= 100 && var.disk_iops <= min(64000, 50 * var.disk_size_gb)
    error_message = "An io1 disk takes 100 to 64000 IOPS, and at most 50 for each GiB."
  }

  validation {
    condition     = var.disk_iops == null || var.disk_type != "io2" ? true : var.disk_iops >= 100 && var.disk_iops <= min(256000, 1000 * var.disk_size_gb)
    error_message = "An io2 disk takes 100 to 256000 IOPS, and at most 1000 for each GiB."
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
    condition     = var.subnet_id == null || can(regex("^subnet-([0-9a-f]{8}|[0-9a-f]{17})$", var.subnet_id))
    error_message = "A subnet id is subnet- followed by 8 or 17 hexadecimal digits."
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
    condition     = alltrue([for id in var.security_group_ids : can(regex("^sg-([0-9a-f]{8}|[0-9a-f]{17})$", id))])
    error_message = "A security group id is sg- followed by 8 or 17 hexadecimal digits."
  }

  validation {
    condition     = var.create_security_group || length(var.security_group_ids) > 0
    error_message = "An instance without a security group of its own needs a shared one."
  }

  validation {
    condition     = length(var.security_group_ids) + (var.create_security_group ? 1 : 0) <= 16
    error_message = "An instance can be in 16 security groups at most, its own included."
  }
}

# Tags.

variable "name_tag" {
  description = "Value of the Name tag. By default, the resource's name; empty for no Name tag."
  type        = string
  default     = null

  validation {
    condition     = var.name_tag == null || can(regex("^(?s).{0,256}$", var.name_tag))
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
    condition     = length(merge(var.tags, var.name_tag == "" && !var.create_security_group ? {} : { Name = "" })) <= 48
    error_message = "There is room for 47 tags: AWS allows 50, of which Name is one and two are Rigger's."
  }

  # A pattern counts characters as AWS does, where length() takes a letter and its accents for one.
  validation {
    condition     = alltrue([for key, value in var.tags : can(regex("^(?s).{1,128}$", key)) && can(regex("^(?s).{0,256}$", value))])
    error_message = "A tag has a key of 1 to 128 characters and a value of up to 256."
  }
}

# The attributes are those of the provider's rule, so that a rule opened by hand can be accepted as it stands.
variable "ingress" {
  description = "Traffic that the instance's own security group admits. A rule without to_port opens one port. For ICMP, from_port is the type (8 is ping) and to_port the code, by default any."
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
    condition = alltrue([
      for rule in var.ingress : can(regex("^(tcp|udp|icmp|icmpv6|all|-1|[1-9]?[0-9]|1[0-9]{2}|2[0-4][0-9]|25[0-5])$", lower(rule.protocol)))
    ])
    error_message = "A rule's protocol is tcp, udp, icmp, icmpv6, all (or -1), or a protocol number from 0 to 255."
  }

  validation {
    condition     = alltrue([for port in flatten([for rule in var.ingress : [rule.from_port, coalesce(rule.to_port, 0)]]) : floor(port) == port])
    error_message = "A port is a whole number."
  }

  validation {
    condition = alltrue([
      for rule in var.ingress : 0 <= rule.from_port && rule.from_port <= coalesce(rule.to_port, rule.from_port) && coalesce(rule.to_port, rule.from_port) <= 65535
      if contains(["tcp", "6", "udp", "17"], lower(rule.protocol))
    ])
    error_message = "Ports run from 0 to 65535, and from_port is not above to_port."
  }

  validation {
    condition = alltrue([
      for rule in var.ingress :
      min(rule.from_port, coalesce(rule.to_port, -1)) >= -1 && max(rule.from_port, coalesce(rule.to_port, -1)) <= 255 && (rule.from_port != -1 || coalesce(rule.to_port, -1) == -1)
      if contains(["icmp", "1", "icmpv6", "58"], lower(rule.protocol))
    ])
    error_message = "For ICMP, from_port is the type and to_port the code: 0 to 255, or -1 for any. Any type goes only with any code."
  }

  # AWS would open every port, whichever were named.
  validation {
    condition = alltrue([
      for rule in var.ingress : contains([-1, 0], rule.from_port) && contains([-1, 0, 65535], coalesce(rule.to_port, 0))
      if contains(["all", "-1"], lower(rule.protocol))
    ])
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

  validation {
    condition = alltrue(concat(
      [for block in flatten(var.ingress[*].cidr_blocks) : !strcontains(block, ":")],
      [for block in flatten(var.ingress[*].ipv6_cidr_blocks) : try(!strcontains(cidrhost(block, 0), "."), true)],
    ))
    error_message = "IPv4 ranges go in cidr_blocks, and IPv6 ranges in ipv6_cidr_blocks."
  }

  validation {
    condition = alltrue([
      for block in flatten([for rule in var.ingress : concat(rule.cidr_blocks, rule.ipv6_cidr_blocks)]) :
      try(cidrhost(block, 0) == cidrhost(replace(block, "//.*/", strcontains(block, ":") ? "/128" : "/32"), 0), true)
    ])
    error_message = "A range starts at its first address: write ${join(", ", [
      for block in flatten([for rule in var.ingress : concat(rule.cidr_blocks, rule.ipv6_cidr_blocks)]) :
      "${cidrhost(block, 0)}/${split("/", block)[1]} for ${block}"
      if try(cidrhost(block, 0) != cidrhost(replace(block, "//.*/", strcontains(block, ":") ? "/128" : "/32"), 0), false)
    ])}. One address alone ends in /32, or in /128 for IPv6."
  }

  validation {
    condition     = alltrue([for rule in var.ingress : can(regex("^[A-Za-z0-9 ._:/()#,@\\[\\]+=&;{}!$*-]{0,255}$", rule.description))])
    error_message = "A rule's description has up to 255 of these: the letters a-z and A-Z, digits, spaces and ._-:/()#,@[]+=&;{}!$* (so no apostrophe or accent)."
  }

  validation {
    condition     = alltrue([for id in flatten(var.ingress[*].prefix_list_ids) : can(regex("^pl-([0-9a-f]{8}|[0-9a-f]{17})$", id))])
    error_message = "A prefix list id is pl- followed by 8 or 17 hexadecimal digits."
  }
}
