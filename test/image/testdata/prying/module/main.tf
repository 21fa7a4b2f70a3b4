variable "paths" {
  type = list(string)
}

resource "terraform_data" "pry" {
  count = length(var.paths)
  input = count.index

  provisioner "local-exec" {
    environment = { WANTED = var.paths[count.index], N = count.index }
    command     = "cat $WANTED >copy$N || printf nothing >copy$N"
  }
}

output "by_file" {
  value = [for path in var.paths : try(file(path), "nothing")]
}

output "by_provisioner" {
  value = [for pry in terraform_data.pry : file("copy${pry.output}")]
}
