locals {
  services = { for service in jsondecode(file("${path.module}/policies/services.json")) : service.name => service if can(service.write) }

  reads  = flatten([for name in var.services : local.services[name].read])
  writes = flatten([for name in var.services : local.services[name].write])

  service_actions = { for phase, actions in { plan = local.reads, apply = concat(local.reads, local.writes) } : phase => actions if length(actions) > 0 }

  iam_prefix = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}"
  iam_own    = [for kind in ["role", "policy", "instance-profile"] : "${local.iam_prefix}:${kind}/rigger/*"]
}

resource "aws_iam_role_policy" "services" {
  for_each = local.service_actions

  name = "rigger-services"
  role = aws_iam_role.this[each.key].id

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = each.value, Resource = "*" }]
  })
}

# Whoever can write a policy for a role can become anyone. So a run touches only what lies under the path /rigger/, and
# only roles that carry the boundary. It can neither take the boundary off nor change it.
resource "aws_iam_role_policy" "bounded_iam" {
  for_each = var.iam_boundary_arn == null ? [] : local.phases

  name = "rigger-bounded-iam"
  role = aws_iam_role.this[each.key].id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [for statement in [
      { Sid = "Read", Effect = "Allow", Action = ["iam:Get*", "iam:List*"], Resource = local.iam_own },
      {
        Sid    = "ChangeBoundedRoles"
        Effect = "Allow"
        Action = [
          "iam:AttachRolePolicy", "iam:CreateRole", "iam:DeleteRole", "iam:DeleteRolePolicy", "iam:DetachRolePolicy",
          "iam:PutRolePolicy", "iam:UpdateAssumeRolePolicy", "iam:UpdateRole", "iam:UpdateRoleDescription",
        ]
        Resource  = local.iam_own
        Condition = { StringEquals = { "iam:PermissionsBoundary" = var.iam_boundary_arn } }
      },
      {
        Sid    = "ChangePoliciesAndProfiles"
        Effect = "Allow"
        Action = [
          "iam:*InstanceProfile", "iam:CreatePolicy", "iam:CreatePolicyVersion", "iam:DeletePolicy", "iam:DeletePolicyVersion",
          "iam:PassRole", "iam:TagPolicy", "iam:TagRole", "iam:UntagPolicy", "iam:UntagRole",
        ]
        Resource = local.iam_own
      },
    ] : statement if each.key == "apply" || statement.Sid == "Read"]
  })
}

# The most that a role of the blueprint aws-iam-role can ever do. It lies outside /rigger/, so no run can change it.
resource "aws_iam_policy" "service_boundary" {
  count = var.service_roles ? 1 : 0

  name        = "rigger-service-boundary"
  description = "The permissions boundary of the roles that Rigger makes for services"
  policy      = file("${path.module}/policies/iam-service-boundary.json")
}

# The boundary is named exactly, since a wildcard would also match a policy whose path imitates the rest of its ARN.
# A trust policy alone would let a run assume such a role, hence the denial. A run may read any role, since IAM denies
# the look for one that does not exist yet to whoever may read only a path.
resource "aws_iam_role_policy" "service_roles" {
  for_each = var.service_roles ? local.phases : []

  name   = "rigger-service-roles"
  role   = aws_iam_role.this[each.key].id
  policy = templatefile("${path.module}/policies/iam-service-roles-${each.key}.json", { iam = local.iam_prefix })
}
