name: aws-ec2
title: EC2 instance
description: A Linux instance with an encrypted disk, IMDSv2 and a security group that admits nothing by default.
type: ec2-instance
instance_type_input: instance_type
lowercase: [instance_type, ami, subnet_id, security_group_ids, disk_type]
trim: [instance_profile, key_name, user_data_base64]
attributes:
  aws_instance.this.instance_type: instance_type
  aws_instance.this.iam_instance_profile: instance_profile
  aws_instance.this.root_block_device[0].volume_size: disk_size_gb
  aws_instance.this.root_block_device[0].volume_type: disk_type
  aws_instance.this.root_block_device[0].iops: disk_iops
  aws_instance.this.tags: tags
  aws_instance.this.tags["Name"]: name_tag
  aws_security_group.this[0].ingress: ingress

operations:
  rebuild: {title: Rebuild the instance, replace: [aws_instance.this]}

restarts: [instance_type]
replaces: [ami, user_data, user_data_base64, subnet_id, key_name, disk_encrypted]
replaces_if:
  # Another architecture. The Arm families have a g after their generation, but for the few that are named.
  instance_type: >-
    length(distinct([
      for type in [old.instance_type, var.instance_type] : can(regex("^(a1\\.|[a-z]+[0-9]+g|mac2|mac-m|p6e-gb)", type))
    ])) > 1
  # Left out or turned off, these leave the instance as it is.
  subnet_id: var.subnet_id != null
  key_name: var.key_name != null
  disk_encrypted: var.disk_encrypted

retroactive: true
rules:
  # The provider would terminate the instance, and then fail to launch the image.
  - input: instance_type
    condition: var.ami == null || var.ami != old.ami || !contains(replacing, "instance_type")
    error_message: >-
      The image ${var.ami} is for the processor architecture of ${old.instance_type}, and ${var.instance_type} has another.
      Choose a type of the same architecture, or change the image too, which replaces the instance.

  - input: disk_size_gb
    condition: fresh || var.disk_size_gb >= old.disk_size_gb
    error_message: >-
      A disk can grow but never shrink. This one has ${old.disk_size_gb} GiB, so ask for that or more.

  - input: disk_size_gb
    condition: '!fresh || var.ami != null || var.disk_size_gb >= 8'
    error_message: The default image, Amazon Linux 2023, needs a disk of at least 8 GiB.

  # An adopted disk keeps its IOPS without the input.
  - input: disk_iops
    condition: '!contains(["io1", "io2"], var.disk_type) || var.disk_iops != null || !fresh && var.disk_type == old.disk_type'
    error_message: A disk of type ${var.disk_type} needs a number of IOPS, such as ${min(1000, 50 * var.disk_size_gb)}.

  - input: disk_iops
    condition: var.disk_iops == null || contains(["gp3", "io1", "io2"], var.disk_type)
    error_message: Only gp3, io1 and io2 disks take a number of IOPS. Remove it for ${var.disk_type}.

  # The provider sends the IOPS only when they differ, and AWS wants them with the new type.
  - input: disk_iops
    condition: >-
      fresh || var.disk_type == old.disk_type || !contains(["io1", "io2"], var.disk_type) ||
      var.disk_iops != coalesce(old.disk_iops, try({ gp3 = 3000, gp2 = min(16000, max(100, 3 * old.disk_size_gb)) }[old.disk_type], 0))
    error_message: The disk has ${var.disk_iops} IOPS already, and a change to ${var.disk_type} works only with another number. One more will do.

  - input: ingress
    condition: >-
      alltrue([for id in flatten(var.ingress[*].security_groups) : can(regex("^([\\w-]+/)?sg-([0-9a-f]{8}|[0-9a-f]{17})$", id))])
    error_message: >-
      A rule names a security group by its id, sg- followed by 8 or 17 hexadecimal digits, or as ACCOUNT/ID if another
      account has it.

  - input: ingress
    digests:
      - sha256:d04a6f377f41e232d62026640ddfcf5590e6777a5d577f06f21f907f6df347f1
      - sha256:4b7a7e3a3bad8035396e0f25a354d2915ef7c22b86eba381928c206f580e42d6
    condition: >-
      alltrue([
        for rule in var.ingress : rule.to_port != null || rule.from_port <= 0 || !fresh && contains(old.ingress, rule)
        if contains(["icmp", "1", "icmpv6", "58"], lower(rule.protocol))
      ])
    error_message: >-
      The resource's version of the blueprint takes an ICMP rule's type for its code too, and so admits no ping. Set
      to_port to -1 for any code, or upgrade the resource and add the rule as you do.

  # The limit counts each source, and IPv4 and IPv6 apart. An account's own quota, 60 by default, is left to AWS.
  - input: ingress
    condition: >-
      alltrue([
        for family in ["cidr_blocks", "ipv6_cidr_blocks"] :
        length(flatten([for rule in var.ingress : [rule[family], rule.security_groups, rule.self ? ["self"] : []]])) <= 1000
      ])
    error_message: A security group holds 1000 rules at most, and each source counts as one.

  # The provider merges what has the same description, and sends the rest twice.
  - input: ingress
    condition: >-
      alltrue([
        for descriptions in {
          for entry in flatten([
            for rule in var.ingress : [
              for protocol in [try({ all = "-1", "1" = "icmp", "6" = "tcp", "17" = "udp", "58" = "icmpv6" }[lower(rule.protocol)], lower(rule.protocol))] : [
                for source in flatten([rule.cidr_blocks, rule.ipv6_cidr_blocks, rule.prefix_list_ids, rule.security_groups, rule.self ? ["self"] : []]) : {
                  description = rule.description
                  traffic = jsonencode([
                    protocol,
                    try([cidrhost(source, 0), split("/", source)[1]], source),
                    contains(["tcp", "udp", "icmp", "icmpv6"], protocol) ? [rule.from_port, coalesce(rule.to_port, startswith(protocol, "icmp") ? -1 : rule.from_port)] : [0, 0],
                  ])
                }
              ]
            ]
          ]) : entry.traffic => entry.description...
        } : length(distinct(descriptions)) == 1
      ])
    error_message: Two rules admit the same protocol and ports from the same source, and AWS refuses the second. Keep one.
