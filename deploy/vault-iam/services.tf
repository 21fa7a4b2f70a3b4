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
