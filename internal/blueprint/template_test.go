package blueprint_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/rigger/rigger/internal/blueprint"
)

type backstageTemplate struct {
	Metadata struct{ Title, Description string }
	Spec     struct {
		Parameters []struct {
			Then       struct{ Required []string }
			Properties map[string]map[string]any
			Options    struct {
				Blueprint string
				Fields    map[string]string
			} `yaml:"ui:options"`
		}
		Steps []struct {
			Input struct {
				Blueprint string
				Inputs    map[string]string
			}
		}
	}
}

func generate(t *testing.T, b *blueprint.Blueprint) backstageTemplate {
	t.Helper()
	text, err := b.Template()
	require.NoError(t, err)
	var parsed backstageTemplate
	require.NoError(t, yaml.Unmarshal(text, &parsed), string(text))
	return parsed
}

func TestTemplateHasAFieldForEachInput(t *testing.T) {
	b := everyType(t)
	template := generate(t, b)
	require.Equal(t, "Every type: #1", template.Metadata.Title)
	require.Equal(t, "One variable of each kind. ${{ Not a template. }}", template.Metadata.Description)

	request, fields := template.Spec.Steps[0].Input, template.Spec.Parameters[0].Properties
	require.Equal(t, "every-type", request.Blueprint)
	require.Len(t, request.Inputs, len(b.Variables))
	require.Len(t, fields, len(b.Variables)+len(generate(t, load(t, smallManifest, "")).Spec.Parameters[0].Properties))
	for _, field := range fields {
		delete(field, "ui:backstage")
	}
	require.Equal(t, "${{ parameters.countOf }}", request.Inputs["count_of"])
	require.Equal(t, map[string]any{"title": "Count of", "type": "number", "description": "Default: 7."}, fields["countOf"])

	require.Equal(t, "${{ parameters.ownerInput }}", request.Inputs["owner"], "owner is taken by the resource's owner")
	require.Equal(t, []any{"ops", "dev"}, fields["ownerInput"]["enum"])
	require.Equal(t, map[string]any{"type": "string"}, fields["labels"]["additionalProperties"])

	require.Equal(t, "${{ secrets.password }}", request.Inputs["password"])
	require.Equal(t, map[string]any{"title": "Password", "type": "string", "ui:field": "Secret"}, fields["password"])
}

func TestTemplateAsksOnlyForWhatIsNeeded(t *testing.T) {
	require.Equal(t, []string{"instanceType"}, generate(t, embedded(t, "aws-ec2")).Spec.Parameters[0].Then.Required)
	require.Empty(t, generate(t, load(t, smallManifest, "")).Spec.Parameters[0].Then.Required)
}

// The form foretells a request by its mapping, and the step sends one by its own input.
func TestTheFormAndTheStepAgree(t *testing.T) {
	written, err := os.ReadFile("../../templates/aws-ec2/template.yaml")
	require.NoError(t, err)
	generated, err := everyType(t).Template()
	require.NoError(t, err)

	for _, text := range [][]byte{written, generated} {
		var template backstageTemplate
		require.NoError(t, yaml.Unmarshal(text, &template))
		var steps struct {
			Spec struct {
				Steps []struct{ Input map[string]any }
			}
		}
		require.NoError(t, yaml.Unmarshal(text, &steps))
		page := template.Spec.Parameters[0]
		require.Equal(t, template.Spec.Steps[0].Input.Blueprint, page.Options.Blueprint)

		want := map[string]string{"name": "name", "action": "action", "rigger_loaded": "loaded"}
		maps.Copy(want, page.Options.Fields)
		require.Equal(t, want, parametersIn("", steps.Spec.Steps[0].Input))
		require.ElementsMatch(t, append(slices.Collect(maps.Keys(want)), "rigger_summary"), slices.Collect(maps.Keys(page.Properties)))
	}
}

// parametersIn returns the place of each parameter in a step's input.
func parametersIn(path string, input any) map[string]string {
	found := map[string]string{}
	switch input := input.(type) {
	case map[string]any:
		for key, value := range input {
			maps.Copy(found, parametersIn(strings.TrimPrefix(path+"."+key, "."), value))
		}
	case []any:
		return parametersIn(path, map[string]any{"first": input[0], "rest": input[1]})
	case string:
		if _, name, ok := strings.Cut(strings.TrimSuffix(input, " }}"), "."); ok {
			found[name] = path
		}
	}
	return found
}

func TestTheBucketsTagsSayWhereTheyGo(t *testing.T) {
	fields := generate(t, embedded(t, "aws-s3-bucket")).Spec.Parameters[0].Properties
	require.Equal(t, "AWS tags", fields["tags"]["title"])
	require.Equal(t, "Tags in the catalog", fields["catalog_tags"]["title"])
}

func TestTheBucketsTemplateIsInStep(t *testing.T) {
	want, err := embedded(t, "aws-s3-bucket").Template()
	require.NoError(t, err)
	got, err := os.ReadFile("../../templates/aws-s3-bucket/template.yaml")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "generate it again with `rigger blueprint template`")
}
