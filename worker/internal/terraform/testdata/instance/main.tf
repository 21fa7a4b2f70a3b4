variable "instance_type" {
  description = "Type of the instance."
  type        = string
  default     = "t3.micro"
}

variable "ami" {
  description = "Image of the instance, instead of the latest Amazon Linux."
  type        = string
  default     = null
}

data "aws_ssm_parameter" "image" {
  name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
}

resource "aws_security_group" "this" {
  name_prefix = "instance-"
}

resource "aws_instance" "this" {
  ami                    = coalesce(var.ami, data.aws_ssm_parameter.image.insecure_value)
  instance_type          = var.instance_type
  vpc_security_group_ids = [aws_security_group.this.id]
}
