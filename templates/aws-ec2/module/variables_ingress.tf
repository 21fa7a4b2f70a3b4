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
