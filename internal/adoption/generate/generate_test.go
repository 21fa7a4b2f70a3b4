package generate_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/adoption/generate"
	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	_ "github.com/rigger/rigger/internal/seeded"
)

type values = map[string]any

var dialect = aws.New(config.AWS{IgnoreTags: []string{"policy:*"}}, nil).Dialect()

// provider has what no schema tells: defaults, arguments that conflict, and a value that it always wants to change.
type provider struct {
	cloud.Reader
	objects map[string]values
	planErr error
}

var defaults = values{"delay": json.Number("30"), "public": true}

func (provider) Schema(string) cloud.Fields {
	return cloud.Fields{
		{Name: "id", Type: cty.String, Optional: true, Computed: true},
		{Name: "arn", Type: cty.String, Computed: true},
		{Name: "name", Type: cty.String, Optional: true, Computed: true},
		{Name: "name_prefix", Type: cty.String, Optional: true, Computed: true},
		{Name: "vpc_id", Type: cty.String, Optional: true},
		{Name: "delay", Type: cty.Number, Optional: true},
		{Name: "public", Type: cty.Bool, Optional: true},
		{Name: "policy", Type: cty.String, Optional: true},
		{Name: "password", Type: cty.String, Optional: true, Sensitive: true},
		{Name: "user_data", Type: cty.String, Optional: true},
		{Name: "restless", Type: cty.String, Optional: true},
		{Name: "tags", Type: cty.Map(cty.String), Optional: true},
		{Name: "tags_all", Type: cty.Map(cty.String), Optional: true, Computed: true},
	}
}

func (p provider) Import(_ context.Context, _, id string) (*cloud.Imported, error) {
	if p.objects[id] == nil {
		return nil, nil
	}
	imported := maps.Clone(defaults)
	maps.Copy(imported, p.objects[id])
	imported["id"] = id
	return &cloud.Imported{Values: imported}, nil
}

func (provider) Validate(_ context.Context, objectType string, config values) ([]cloud.Complaint, error) {
	switch {
	case config["name"] != nil && config["name_prefix"] != nil:
		return []cloud.Complaint{{Attribute: "name", Text: `"name" conflicts with name_prefix`}}, nil
	case objectType == "aws_db_instance" && config["password"] == nil:
		return []cloud.Complaint{{Attribute: "password", Text: "a password is needed"}}, nil
	case objectType == "aws_relic":
		return []cloud.Complaint{{Text: "this type\n  is retired"}}, nil
	}
	return nil, nil
}

func (p provider) Plan(
	_ context.Context, objectType string, _ *cloud.Imported, proposed, _ values,
) (values, []cloud.Complaint, error) {
	planned := values{}
	for _, field := range p.Schema(objectType) {
		planned[field.Name] = defaults[field.Name]
		if proposed[field.Name] != nil {
			planned[field.Name] = proposed[field.Name]
		}
	}
	if planned["restless"] != nil {
		planned["restless"] = "changed"
	}
	return planned, nil, p.planErr
}

// code returns the block for one object, with single spaces.
func code(t require.TestingT, objectType string, object values) string {
	reader := provider{objects: map[string]values{"one": object}}
	files, blocks, err := generate.Module(context.Background(), reader, dialect, nil, []*inventory.Object{{Type: objectType, ID: "one"}})
	require.NoError(t, err)
	require.Empty(t, blocks[0].Skipped)
	return strings.Join(strings.Fields(files["main.tf"]), " ")
}

func TestAnArgumentIsWrittenExactlyIfItDiffersFromItsDefault(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delay := rapid.SampledFrom([]json.Number{"0", "30", "9007199254740993"}).Draw(t, "delay")
		public := rapid.Bool().Draw(t, "public")
		var want []string
		if delay != "30" {
			want = append(want, "delay = "+string(delay))
		}
		if !public {
			want = append(want, "public = false")
		}
		written := code(t, "aws_sqs_queue", values{"delay": delay, "public": public})
		require.Equal(t, want, regexp.MustCompile(`\w+ = \w+`).FindAllString(written, -1))
	})
}

func TestOfTwoArgumentsThatConflictTheNameStays(t *testing.T) {
	require.Equal(t, `resource "aws_sqs_queue" "shop_orders" { name = "ShopOrders" }`,
		code(t, "aws_sqs_queue", values{"name": "ShopOrders", "name_prefix": "Shop"}))
}

func TestNoSecretIsWritten(t *testing.T) {
	secrets := values{"password": "hunter2", "user_data": "export KEY=hunter2"}
	left := code(t, "aws_instance", secrets)
	require.Contains(t, left, "ignore_changes = [password, user_data]")
	require.NotContains(t, left, "password =")

	demanded := code(t, "aws_db_instance", secrets)
	require.Contains(t, demanded, `password = "`+resource.Placeholder+`"`)
	require.Contains(t, demanded, "ignore_changes = [password, user_data]")
	require.NotContains(t, left+demanded, "hunter2")
}

func TestTheTagsOfRiggerAndOfOthersAreLeftOut(t *testing.T) {
	all := values{"Team": "shop", "policy:cost": "7", resource.TagID: "old", resource.TagOwner: "team-a"}
	require.Equal(t, `resource "aws_vpc" "this" { tags = { Team = "shop" } }`,
		code(t, "aws_vpc", values{"tags": values{}, "tags_all": all}))
}

func TestADocumentIsEncodedOnlyIfThatChangesNothing(t *testing.T) {
	require.Contains(t, code(t, "aws_iam_policy", values{"policy": `{"Effect":"Allow"}`}), `jsonencode({ Effect = "Allow" })`)
	require.Contains(t, code(t, "aws_iam_policy", values{"policy": `{ "Effect":"Allow"}`}), `policy = "{ \"Effect\":\"Allow\"}"`)
}

func TestAModuleLinksItsObjectsAndSkipsThoseWithoutCode(t *testing.T) {
	const vpc, outside = "vpc-0123456789abcdef0", "vpc-0fedcba9876543210"
	reader := provider{objects: map[string]values{
		vpc: {"name": "shop"}, "inner": {"vpc_id": vpc}, "outer": {"vpc_id": outside}, "moving": {"restless": "x"}, "old": {},
	}}
	whole := &inventory.Object{Type: "aws_vpc", ID: vpc}
	files, blocks, err := generate.Module(t.Context(), reader, dialect, nil, []*inventory.Object{
		whole, {Type: "aws_subnet", ID: "inner", Parent: whole}, {Type: "aws_subnet", ID: "outer"},
		{Type: "aws_subnet", ID: "gone"}, {Type: "aws_subnet", ID: "moving"}, {Type: "aws_relic", ID: "old"},
	})
	require.NoError(t, err)
	var outcomes []string
	for _, block := range blocks {
		outcomes = append(outcomes, block.Address+block.Skipped)
	}
	require.Equal(t, []string{
		"aws_vpc.shop", "aws_subnet.shop", "aws_subnet.this", "The provider cannot import it by that id.",
		"With any code, the provider would change its restless.", "The provider accepts no code for it: this type is retired",
	}, outcomes)
	require.Contains(t, files["main.tf"], "vpc_id = aws_vpc.shop.id")
	require.Contains(t, files["main.tf"], `vpc_id = "`+outside+`"`)
	require.Contains(t, files["outputs.tf"], `output "vpc_shop_id"`)

	standalone := generate.Standalone(dialect, cloud.Target{Region: "eu-west-1"}, blocks)
	require.Equal(t, 3, strings.Count(standalone[resource.ImportsFile], "import {"))
	require.Contains(t, standalone[resource.ImportsFile], "to = aws_subnet.shop\n  id = \"inner\"")
	require.Contains(t, standalone[resource.ProviderFile], `region = "eu-west-1"`)
}

func TestAProviderThatDiesFailsTheModuleAndSkipsNothing(t *testing.T) {
	reader := provider{objects: map[string]values{"one": {}}, planErr: errors.New("connection reset")}
	_, _, err := generate.Module(t.Context(), reader, dialect, nil, []*inventory.Object{{Type: "aws_vpc", ID: "one"}})
	require.ErrorIs(t, err, reader.planErr)
}
