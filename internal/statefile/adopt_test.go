package statefile_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

func stateWith(addresses ...string) (data []byte) {
	for _, address := range addresses {
		data, _ = statefile.With(data, statefile.Made{Address: address, Provider: "registry.opentofu.org/hashicorp/aws", Attributes: []byte(`{"password": "hunter2"}`)}, false)
	}
	return data
}

// module has the child inner, whose own block has been moved.
func module(t *testing.T, code string) *blueprint.Blueprint {
	bp, err := blueprint.FromFiles(map[string][]byte{
		"blueprint.yaml": []byte("name: net"), "module/main.tf": []byte(code),
		"module/inner/main.tf": []byte("resource \"aws_vpc\" \"this\" {}\nmoved {\nfrom = aws_vpc.old\nto = aws_vpc.this\n}"),
	})
	require.NoError(t, err)
	return bp
}

func TestProvidersOfOldStatesGetTodaysAddresses(t *testing.T) {
	into := module(t, `
		terraform {
		  required_providers {
		    dns = { source = "acme/dns" }
		  }
		}
		resource "aws_vpc" "this" {}`)
	for old, want := range map[string]string{
		`provider.aws`:                 `provider["registry.terraform.io/hashicorp/aws"]`,
		`module.net.provider.aws.west`: `provider["registry.terraform.io/hashicorp/aws"].west`,
		`provider.dns`:                 `provider["registry.terraform.io/acme/dns"]`,
		`provider.terraform`:           `provider["terraform.io/builtin/terraform"]`,

		`provider["registry.terraform.io/-/aws"].west`:              `provider["registry.terraform.io/hashicorp/aws"].west`,
		`provider["registry.terraform.io/terraform-providers/dns"]`: `provider["registry.terraform.io/acme/dns"]`,
		`module.provider.provider["registry.terraform.io/a/b"]`:     `provider["registry.terraform.io/a/b"]`,
	} {
		data, _, err := statefile.Adopt(fmt.Appendf(nil, `{"version": 4, "resources": [
			{"mode": "data", "type": "template_file", "name": "gone", "provider": "provider.template", "instances": [{}]},
			{"mode": "managed", "type": "aws_vpc", "name": "this", "provider": %q,
			 "instances": [{"attributes_flat": {"id": "vpc-1"}}]}]}`, old), into, "")
		require.NoError(t, err)
		require.Contains(t, string(data), strconv.Quote(want), old)
		state, err := statefile.Read(data)
		require.NoError(t, err)
		require.Equal(t, "vpc-1", state.Objects[0].ID)
		require.Equal(t, []string{"aws_vpc"}, state.Types)
	}

	_, _, err := statefile.Adopt([]byte(`{"version": 3}`), into, "")
	refusal, _ := errors.AsType[*resource.Error](err)
	require.Contains(t, refusal.Hint, "terraform state pull")
}

func TestAStateIsMovedToTheModuleThatFits(t *testing.T) {
	blocks := module(t, `
		resource "aws_vpc" "this" {}
		module "inner" { source = "./inner" }
		moved {
		  from = aws_vpc.first
		  to   = aws_vpc.second["a"]
		}
		moved {
		  from = aws_vpc.second["a"]
		  to   = aws_vpc.this
		}
		moved {
		  from = module.former
		  to   = module.inner
		}`)
	for _, c := range []struct{ has, asked, kept, outside, refusal string }{
		{has: "aws_vpc.this[0] module.inner.aws_vpc.this aws_eip.extra", kept: "aws_vpc.this[0] module.inner.aws_vpc.this aws_eip.extra"},
		{
			has:  `module.a["x.y"].module.net.aws_vpc.this module.a["x.y"].module.net.module.inner[0].aws_vpc.this module.a["x.y"].module.network.aws_eip.this`,
			kept: "aws_vpc.this module.inner[0].aws_vpc.this", outside: `module.a["x.y"].module.network.aws_eip.this`,
		},
		{has: "module.a.aws_vpc.this module.b.aws_vpc.this", refusal: "more than once: module.a, module.b"},
		{has: "module.a.aws_vpc.this module.b.aws_vpc.this", asked: " module.b ", kept: "aws_vpc.this", outside: "module.a.aws_vpc.this"},
		{has: "module.a.aws_vpc.this", asked: "root", refusal: "at module.a, not"},
		{has: "aws_vpc.first", kept: "aws_vpc.first"},
		{has: "module.a.aws_vpc.first aws_eip.extra", kept: "aws_vpc.first", outside: "aws_eip.extra"},
		{has: "module.former.aws_vpc.old", kept: "module.former.aws_vpc.old"},
		{has: "aws_s3_bucket.this", refusal: "No object in the state belongs"},
	} {
		data, outside, err := statefile.Adopt(stateWith(strings.Fields(c.has)...), blocks, c.asked)
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal)
			continue
		}
		require.NoError(t, err)
		state, err := statefile.Read(data)
		require.NoError(t, err)
		var kept []string
		for _, object := range state.Objects {
			kept = append(kept, object.Address)
		}
		require.Equal(t, []string{c.kept, c.outside}, []string{strings.Join(kept, " "), strings.Join(outside, " ")})
		require.NotContains(t, string(data), "opentofu")
	}
}

func TestABrokenStateIsNamedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		`"%s"`: "not a JSON object", `{"a": "%s"}`: "has no version", `{"version": 3, "a": "%s"}`: "format 3",
		`{"format_version": "1.0", "values": "%s"}`: "terraform show", `{"encrypted_data": "%s"}`: "encrypted",
		`{"version": 4, "resources": [{"instances": "%s"}]}`: "broken at resources.instances", `{"version": 4, "resources": [null], "a": "%s"}`: "No object",
	} {
		_, _, err := statefile.Adopt(fmt.Appendf(nil, text, "hunter2"), module(t, `resource "aws_vpc" "this" {}`), "")
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestOnlyARootModuleBringsItsOutputs(t *testing.T) {
	const text = `{"version": 4, "outputs": {"a": {"value": "x", "type": "string"}, "untyped": {"value": 1}},
		"resources": [{"module": %q, "mode": "managed", "type": "aws_vpc", "name": "this", "instances": [{}]}]}`
	for home, want := range map[string]map[string]statefile.Output{"": {"a": {Value: "x"}}, "module.net": {}} {
		data, _, err := statefile.Adopt(fmt.Appendf(nil, text, home), module(t, `resource "aws_vpc" "this" {}`), "")
		require.NoError(t, err)
		state, err := statefile.Read(data)
		require.NoError(t, err)
		require.Equal(t, want, state.Outputs)
	}
}
