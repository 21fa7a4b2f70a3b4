# With an image given, nothing is looked up: an adopted instance's image may be long gone.

data "aws_ec2_instance_type" "this" {
  count = var.ami == null ? 1 : 0

  instance_type = var.instance_type
}

data "aws_ssm_parameter" "image" {
  count = var.ami == null ? 1 : 0

  name = local.image_parameter
}

locals {
  architecture    = contains(flatten(data.aws_ec2_instance_type.this[*].supported_architectures), "arm64") ? "arm64" : "x86_64"
  image_parameter = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-${local.architecture}"
  ami             = coalesce(var.ami, one(data.aws_ssm_parameter.image[*].insecure_value))
}
