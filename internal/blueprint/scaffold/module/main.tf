# Rigger adds the provider, the backend and its own tags.
resource "aws_sns_topic" "this" {
  name         = var.name
  display_name = var.display_name
}
