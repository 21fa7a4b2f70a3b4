package blueprint_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnInputIsDescribedAtEveryDepth(t *testing.T) {
	variables := load(t, smallManifest, `
variable "rules" {
  type = map(object({
    port  = number
    cidrs = optional(list(string), ["10.0.0.0/8"])
    audit = optional(object({ on = optional(bool, true), limit = optional(number, 12345678901234567890) }), {})
    pair  = optional(tuple([any, set(object({ open = optional(bool, false) }))]))
  }))
}
variable "login" {
  type      = object({ password = optional(string, "hunter2") })
  sensitive = true
}`).Info().Variables

	rules, err := json.Marshal(variables[0].Shape)
	require.NoError(t, err)
	require.JSONEq(t, `{"kind": "map", "element": {"kind": "object", "attributes": [
		{"name": "port", "shape": {"kind": "number"}},
		{"name": "cidrs", "optional": true, "default": ["10.0.0.0/8"],
		 "shape": {"kind": "list", "element": {"kind": "string"}}},
		{"name": "audit", "optional": true, "default": {"on": true, "limit": 12345678901234567890},
		 "shape": {"kind": "object", "attributes": [
			{"name": "on", "optional": true, "default": true, "shape": {"kind": "bool"}},
			{"name": "limit", "optional": true, "default": 12345678901234567890, "shape": {"kind": "number"}}]}},
		{"name": "pair", "optional": true, "shape": {"kind": "tuple", "items": [
			{"kind": "any"},
			{"kind": "set", "element": {"kind": "object", "attributes": [
				{"name": "open", "optional": true, "default": false, "shape": {"kind": "bool"}}]}}]}}]}}`,
		string(rules))
	require.Contains(t, string(rules), `"default":12345678901234567890`)
	require.Nil(t, variables[1].Shape.Attributes[0].Default, "the default of a secret")
}

func TestAnInputIsDescribedWithItsChoicesAndTitle(t *testing.T) {
	described := map[string][]any{}
	for _, v := range everyType(t).Info().Variables {
		described[v.Name] = v.Choices
	}
	require.Equal(t, []any{"ops", "dev"}, described["owner"])
	require.Nil(t, described["text"])

	tags := load(t, smallManifest, `variable "tags" { type = map(string) }`).Info().Variables[0]
	require.Equal(t, "AWS tags", tags.Title)
}
