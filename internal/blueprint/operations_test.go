package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

func TestAnOperationMustNameWhatTheModuleHas(t *testing.T) {
	publish := func(operation string) error {
		_, err := blueprint.FromFiles(map[string][]byte{
			"blueprint.yaml":       []byte("name: app\noperations:\n  " + operation),
			"module/main.tf":       []byte(`module "inner" { source = "./inner" }` + "\n" + `resource "aws_instance" "this" {}`),
			"module/inner/main.tf": []byte(`resource "random_id" "key" {}` + "\n" + `action "aws_lambda_invoke" "warm" {}`),
		})
		return err
	}
	require.NoError(t, publish(`a: {replace: [" module.inner.random_id.key[0]"], despite_protection: true}`))
	require.NoError(t, publish(`a: {invoke: module.inner.action.aws_lambda_invoke.warm}`))
	for operation, want := range map[string]string{
		"a:\n    replace:\n      - aws_instance.this\n      - aws_instance.that": `line 6: The module has no resource`,
		"a:\n    invoke: action.aws_lambda_invoke.warm":                          `line 4: The module has no action`,
		"a: {replace: [module.inner]}":                                           "not the address of a managed object",
		"a: {title: A}":                                                          "either replace or invoke",
		"a: {replace: [aws_instance.this], invoke: action.a.b}":                  "either replace or invoke",
		"a: {replace: [aws_instance.this], despite_protection: true}":            "despite protection",
		"a: {replaces: [aws_instance.this]}":                                     `"replaces" is not known`,
		"A b: {replace: [aws_instance.this]}":                                    "no name for an operation",
	} {
		require.ErrorContains(t, publish(operation), want)
	}
}
