locals {
  name_tag = var.name_tag == null ? var.name : var.name_tag
  tags     = merge(var.tags, local.name_tag == "" ? {} : { Name = local.name_tag })

  # A script saved on Windows would otherwise ask for the interpreter "/bin/sh\r".
  user_data = var.user_data == null ? null : replace(var.user_data, "\r\n", "\n")

  # The base64 program breaks its lines.
  user_data_base64 = var.user_data_base64 == null ? null : replace(var.user_data_base64, "/\\s/", "")
}

# What counts only at launch. The instance ignores later differences in these arguments, so that neither a newly
# published image nor an import replaces it, and follows this record of what was asked for instead. A new key in
# the record would replace every instance that is upgraded.
resource "terraform_data" "launch" {
  input = {
    image            = coalesce(var.ami, local.image_parameter)
    user_data_sha256 = try(sha256(local.user_data_base64), sha256(local.user_data), null)
  }
}

resource "aws_instance" "this" {
  ami                     = local.ami
  instance_type           = var.instance_type
  subnet_id               = var.subnet_id
  vpc_security_group_ids  = setunion(aws_security_group.this[*].id, var.security_group_ids)
  iam_instance_profile    = var.instance_profile
  key_name                = var.key_name
  user_data               = local.user_data
  user_data_base64        = local.user_data_base64
  disable_api_termination = var.protected
  tags                    = local.tags

  metadata_options {
    http_tokens = var.require_imdsv2 ? "required" : "optional"
  }

  root_block_device {
    volume_size = var.disk_size_gb
    volume_type = var.disk_type
    # The other types report a figure, which accepted drift may have put in the input, but take none.
    iops = contains(["gp3", "io1", "io2"], var.disk_type) ? var.disk_iops : null
    # Never false: in an account that encrypts by default, that would plan a replacement for ever.
    encrypted = var.disk_encrypted ? true : null
  }

  lifecycle {
    replace_triggered_by = [terraform_data.launch]

    ignore_changes = [
      ami,
      user_data,
      user_data_base64,
      user_data_replace_on_change,

      # The provider would reset these, though no input speaks of them. An adopted instance keeps its own.
      hibernation,
      launch_template,
      source_dest_check,
      metadata_options[0].http_endpoint,
      metadata_options[0].http_protocol_ipv6,
      root_block_device[0].delete_on_termination,
      root_block_device[0].tags,
    ]
  }
}
