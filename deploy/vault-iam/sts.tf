# Left alone, Vault asks STS's global endpoint, whose tokens the opt-in regions reject.

locals {
  mount_description = "Made by Rigger's set-up module"

  # Before Vault 1.19, a write to aws/config/root erases the key there. So an engine that may be in use is configured
  # only on request.
  engine_is_new = try(vault_mount.this["aws"].description, "") == local.mount_description
  sts_region    = coalesce(var.sts_region, terraform_data.first_region.output)
}

# For the same reason, pointing the provider at another region later writes nothing.
resource "terraform_data" "first_region" {
  input = data.aws_region.current.region

  lifecycle {
    ignore_changes = [input]
  }
}

resource "vault_generic_endpoint" "sts" {
  count = var.sts_region != null || local.engine_is_new ? 1 : 0

  path = "aws/config/root"
  data_json = jsonencode({
    sts_endpoint = "https://sts.${local.sts_region}.${data.aws_partition.current.dns_suffix}"
    sts_region   = local.sts_region
    # Before Vault 1.19, this is the region that calls to STS are signed for.
    region = local.sts_region
  })

  # What an administrator writes there afterwards, such as a key, stays.
  disable_read   = true
  disable_delete = true

  depends_on = [vault_mount.this]
}
