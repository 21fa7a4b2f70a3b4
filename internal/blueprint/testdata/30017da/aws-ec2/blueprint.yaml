name: aws-ec2
title: EC2 instance
description: A Linux instance with an encrypted disk, IMDSv2 and a security group that admits nothing by default.
type: ec2-instance
instance_type_input: instance_type
lowercase: [instance_type, ami, subnet_id, security_group_ids, disk_type]
trim: [instance_profile, key_name]
attributes:
  aws_instance.this.instance_type: instance_type
  aws_instance.this.iam_instance_profile: instance_profile
  aws_instance.this.root_block_device[0].volume_size: disk_size_gb
  aws_instance.this.root_block_device[0].volume_type: disk_type
  aws_instance.this.tags: tags
  aws_instance.this.tags["Name"]: name_tag
  aws_security_group.this[0].ingress: ingress
