package catalog_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

const (
	firstHook = `
		variable "size" { default = "s" }
		variable "legacy" { default = "" }
		variable "port" { default = 80 }
		variable "zone" { default = "" }
		variable "key" {
		  default   = "first-secret"
		  sensitive = true
		}
		resource "terraform_data" "a" {}
		resource "terraform_data" "b" { count = 1 }
		resource "terraform_data" "c" { count = 1 }
		resource "terraform_data" "d" {}
		output "security_group_id" { value = "" }`
	secondHook = `
		variable "tier" { default = "s" }
		variable "port" {
		  type    = number
		  default = 443
		}
		variable "zone" {}
		variable "extra" { default = "" }
		variable "key" { default = "second" }
		resource "terraform_data" "z" {}
		resource "terraform_data" "b" { for_each = { x = 1 } }
		resource "terraform_data" "c" { for_each = { x = 1 } }
		moved {
		  from = terraform_data.a
		  to   = terraform_data.z
		}
		moved {
		  from = terraform_data.b[0]
		  to   = terraform_data.b["x"]
		}
		output "id" { value = "" }`
	secondManifest = "name: hook\ninputs: {tier: {renamed_from: size}, port: {}, zone: {}, extra: {}, key: {}}"
)

func TestPublishingComparesAVersionWithTheOneBefore(t *testing.T) {
	w := st.WithSecrets(t, firstHook)
	w.Do(st.DevA, st.Hook("one", map[string]any{"size": "l", "legacy": "x"}))
	w.Do(st.DevA, st.Hook("two", map[string]any{"port": 8080}))
	hidden := st.Hook("hidden", map[string]any{"legacy": "x"})
	hidden.Owner = st.TeamB
	w.Do(st.DevB, hidden)
	user := st.VM("user", "dev", st.Sized("t3.nano"))
	user.References = st.Following("user", "one").References
	w.Do(st.DevA, user)
	w.Govern(func(c *config.Config) { c.Owners[st.TeamB] = config.Guardrails{Private: new(true)} })

	files := st.Bundle("hook", secondHook)
	files["blueprint.yaml"] = []byte(secondManifest)
	rehearsed, err := w.Catalog.Rehearse(t.Context(), st.Publisher, files, "", "")
	require.NoError(t, err)
	versions, err := w.Catalog.Versions(t.Context(), "hook")
	require.NoError(t, err)
	require.Len(t, versions, 1)

	var lines []string
	comparison := rehearsed.Comparison
	for _, c := range comparison.Changes {
		lines = append(lines, fmt.Sprint(c.Subject, " ", c.Name, " ", c.Text, ": ", c.Resources, " ", c.Referrers))
	}
	require.Equal(t, []string{
		"input tier was size, whose value carries over: 1 0",
		"input legacy is gone, so its value is dropped: 1 0",
		"input port changes its type from any to number: 1 0",
		"input port changes its default from 80 to 443: 1 0",
		"input zone becomes required: 2 0",
		"input key changes its default: 2 0",
		"input key is no longer sensitive: 0 0",
		"input extra is new: 2 0",
		"output security_group_id is gone: 2 1",
		"output id is new: 2 0",
		"address terraform_data.z was terraform_data.a, whose objects carry over: 2 0",
		`address terraform_data.b has other keys, and its objects carry over: terraform_data.b[0] becomes ` +
			`terraform_data.b["x"]: 2 0`,
		"address terraform_data.c has other keys, so an upgrade replaces its objects: 2 0",
		"address terraform_data.d is gone, so an upgrade deletes its objects: 2 0",
	}, lines)
	require.Len(t, comparison.Warnings, 2)
	require.Contains(t, comparison.Warnings[0], "legacy went and extra came")
	require.Contains(t, comparison.Warnings[1], "No moved block keeps the objects of terraform_data.c")
	require.Equal(t, []any{"v1", 3, 1}, []any{comparison.FromLabel, comparison.Resources, comparison.Private})

	published, err := w.Catalog.Publish(t.Context(), st.Publisher, files, "", "")
	require.NoError(t, err)
	require.Equal(t, comparison, published.Comparison)
	later, err := w.Catalog.Compare(t.Context(), st.Publisher, "hook", "v2", "")
	require.NoError(t, err)
	require.Equal(t, comparison, later)

	back, err := w.Catalog.Compare(t.Context(), st.Admin, "hook", "v1", "v2")
	require.NoError(t, err)
	require.Contains(t, back.Changes, resource.VersionChange{
		Subject: resource.SubjectAddress, Name: "terraform_data.a", Was: "terraform_data.z",
		Difference: resource.DiffMoved, Text: "was terraform_data.z, whose objects carry over",
	})
	first, err := w.Catalog.Compare(t.Context(), st.Admin, "hook", "v1", "")
	require.NoError(t, err)
	require.Zero(t, *first)
}

func TestARenameMustSayWhereOneValueGoes(t *testing.T) {
	w := st.WithSecrets(t)
	for inputs, complaint := range map[string]string{
		"{a: {renamed_from: a}, b: {}}":                "cannot be renamed from itself",
		"{a: {renamed_from: x}, b: {renamed_from: x}}": "can go to only one",
		"{a: {renamed_from: 'x, y'}, b: {}}":           "is not the name of an input",
	} {
		files := st.Bundle("hook", "variable \"a\" {}\nvariable \"b\" {}")
		files["blueprint.yaml"] = []byte("name: hook\ninputs: " + inputs)
		_, err := w.Catalog.Publish(t.Context(), st.Publisher, files, "", "")
		require.ErrorContains(t, err, complaint)
	}
}
