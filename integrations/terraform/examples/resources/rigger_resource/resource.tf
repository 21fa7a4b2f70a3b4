resource "rigger_resource" "web" {
  name      = "shop-web"
  blueprint = "aws-ec2"
  region    = "eu-west-1"
  owner     = "team-a"

  inputs = {
    instance_type = "t3.micro"
    disk_size_gb  = 20
  }
}

output "address" {
  value = rigger_resource.web.outputs.private_ip
}
