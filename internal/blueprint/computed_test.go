package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

func TestWhatTheProviderFillsInIsToldFromWhatAnObjectGives(t *testing.T) {
	bp := &blueprint.Blueprint{Files: map[string][]byte{
		"main.tf": []byte(`
			locals {
			  typed = [for rule in var.rules : rule]
			  late  = split(",", aws_ssm_parameter.ranges.value)
			}
			module "child" { description = random_pet.this.id }
			resource "aws_security_group" "this" {
			  for_each = aws_vpc.all
			  vpc_id   = each.value.id
			  name     = var.name
			  dynamic "egress" { for_each = local.typed }
			  dynamic "ingress" { for_each = local.late }
			}`),
		"child/main.tf": []byte(`resource "aws_security_group" "inner" { description = var.description }`),
	}}
	unknown := map[string]any{"tags_all": map[string]any{}}
	for _, name := range []string{"arn", "name", "egress", "ingress", "vpc_id", "description"} {
		unknown[name] = true
	}
	objects := []resource.Object{{Type: "aws_security_group", Unknown: unknown}}
	bp.MarkComputed(objects)
	require.ElementsMatch(t, []string{"arn", "name", "egress"}, objects[0].Computed)
}
