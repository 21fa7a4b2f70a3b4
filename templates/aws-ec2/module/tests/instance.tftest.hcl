mock_provider "aws" {
  mock_data "aws_ec2_instance_type" {
    defaults = { supported_architectures = ["i386", "x86_64"] }
  }

  mock_data "aws_ssm_parameter" {
    defaults = { insecure_value = "ami-11111111" }
  }

  mock_data "aws_subnet" {
    defaults = { vpc_id = "vpc-12345678" }
  }
}

variables {
  name          = "web-1"
  resource_id   = "0192f3a4-5b6c-7d8e-9f01-23456789abcd"
  instance_type = "t3.micro"
}

run "defaults_are_hardened" {
  assert {
    condition     = aws_instance.this.ami == "ami-11111111" && endswith(data.aws_ssm_parameter.image[0].name, "-x86_64")
    error_message = "The image must be the published one for x86_64."
  }

  assert {
    condition     = aws_instance.this.metadata_options[0].http_tokens == "required"
    error_message = "IMDSv2 must be required."
  }

  assert {
    condition     = aws_instance.this.root_block_device[0].encrypted && aws_instance.this.root_block_device[0].volume_type == "gp3"
    error_message = "The disk must be an encrypted gp3."
  }

  assert {
    condition     = length(aws_security_group.this[0].ingress) == 0 && aws_security_group.this[0].name == "rigger-web-1-6789abcd"
    error_message = "The security group must admit nothing and have a fixed name."
  }

  assert {
    condition     = aws_instance.this.tags["Name"] == "web-1" && !aws_instance.this.disable_api_termination
    error_message = "The instance must be named, and not protected."
  }
}

run "a_newer_image_and_a_resize_keep_the_instance" {
  variables {
    instance_type = "t3.large"
  }

  override_data {
    target = data.aws_ssm_parameter.image
    values = { insecure_value = "ami-22222222" }
  }

  assert {
    condition     = output.instance_id == run.defaults_are_hardened.instance_id && output.ami == "ami-11111111"
    error_message = "The instance must stay, on the image that it was launched from."
  }
}

run "another_architecture_launches_another_image" {
  command = plan

  variables {
    instance_type = "t4g.micro"
    protected     = true
    subnet_id     = "subnet-12345678"
    ingress       = [{ from_port = 22, protocol = "TCP", cidr_blocks = ["10.0.0.0/8"] }]
  }

  override_data {
    target = data.aws_ec2_instance_type.this
    values = { supported_architectures = ["arm64"] }
  }

  override_data {
    target = data.aws_ssm_parameter.image
    values = { insecure_value = "ami-33333333" }
  }

  assert {
    condition     = aws_instance.this.ami == "ami-33333333" && endswith(data.aws_ssm_parameter.image[0].name, "-arm64")
    error_message = "The instance must be replaced by one on the arm64 image."
  }

  assert {
    condition     = aws_instance.this.disable_api_termination
    error_message = "Termination protection must follow protected."
  }

  assert {
    condition     = aws_security_group.this[0].vpc_id == "vpc-12345678"
    error_message = "The security group must be in the subnet's VPC."
  }

  assert {
    condition     = one(aws_security_group.this[0].ingress).to_port == 22 && one(aws_security_group.this[0].ingress).protocol == "tcp"
    error_message = "A rule without to_port must open one port."
  }
}

run "an_adopted_instance_is_described_as_it_is" {
  command = plan

  variables {
    ami                   = "ami-44444444"
    create_security_group = false
    security_group_ids    = ["sg-12345678"]
    disk_type             = "gp2"
    disk_encrypted        = false
    require_imdsv2        = false
    name_tag              = ""
    user_data             = "#!/bin/sh\r\n"
  }

  assert {
    condition     = aws_instance.this.ami == "ami-44444444" && length(data.aws_ssm_parameter.image) == 0
    error_message = "A given image must be used, and none looked up."
  }

  assert {
    condition     = length(aws_security_group.this) == 0 && aws_instance.this.vpc_security_group_ids == toset(["sg-12345678"])
    error_message = "The shared group must be the only one."
  }

  assert {
    condition     = aws_instance.this.metadata_options[0].http_tokens == "optional" && length(aws_instance.this.tags) == 0
    error_message = "IMDSv1 must stay on, and no Name tag be added."
  }

  assert {
    condition     = aws_instance.this.user_data == "#!/bin/sh\n"
    error_message = "User data must have Unix line ends."
  }
}

run "rules_are_spelt_as_aws_reports_them" {
  command = plan

  variables {
    ingress = [
      { description = "ping", protocol = "icmp", from_port = 8, cidr_blocks = ["10.0.0.0/8"] },
      { description = "ping6", protocol = "58", from_port = 128, ipv6_cidr_blocks = ["2001:DB8:0::/48"] },
      { description = "too big", protocol = "icmp", from_port = 3, to_port = 4, self = true },
      { description = "all", protocol = "ALL", from_port = -1, self = true },
      { description = "esp", protocol = "50", from_port = 500, self = true },
      { description = "dns", protocol = "17", from_port = 53, self = true },
    ]
  }

  assert {
    condition = { for rule in aws_security_group.this[0].ingress : rule.description => "${rule.protocol} ${rule.from_port} ${rule.to_port}" } == {
      ping = "icmp 8 -1", ping6 = "icmpv6 128 -1", "too big" = "icmp 3 4", all = "-1 0 0", esp = "50 0 0", dns = "udp 53 53"
    }
    error_message = "An ICMP type must admit every code, and only TCP, UDP and ICMP have ports."
  }

  assert {
    condition     = flatten(aws_security_group.this[0].ingress[*].ipv6_cidr_blocks) == ["2001:db8::/48"]
    error_message = "An IPv6 range must be in its short form."
  }
}

run "a_provisioned_disk_and_binary_user_data" {
  command = plan

  variables {
    disk_type        = "io2"
    disk_iops        = 4000
    user_data_base64 = "H4sI\nAA==\n"
  }

  assert {
    condition     = aws_instance.this.root_block_device[0].iops == 4000 && aws_instance.this.user_data_base64 == "H4sIAA=="
    error_message = "The instance must be launched anew with the IOPS, and with the user data on one line."
  }
}

run "bad_inputs_are_refused" {
  command = plan

  variables {
    instance_type = "large"
    ami           = "ubuntu"
    disk_size_gb  = 8.5
    ingress       = [{ from_port = 22, cidr_blocks = ["10.0.0.1"] }]
    tags          = { "rigger:id" = "another" }
  }

  expect_failures = [var.instance_type, var.ami, var.disk_size_gb, var.ingress, var.tags]
}
