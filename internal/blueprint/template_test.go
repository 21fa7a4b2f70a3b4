package blueprint_test

import (
	"os"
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

	request, fields := template.Spec.Steps[0].Input, template.Spec.Parameters[1].Properties
	require.Equal(t, "every-type", request.Blueprint)
	require.Len(t, request.Inputs, len(b.Variables))
	require.Len(t, fields, len(b.Variables))
	require.Equal(t, "${{ parameters.countOf }}", request.Inputs["count_of"])
	require.Equal(t, map[string]any{"title": "Count of", "type": "number", "description": "Default: 7."}, fields["countOf"])

	require.Equal(t, "${{ parameters.ownerInput }}", request.Inputs["owner"], "owner is taken by the resource's owner")
	require.Equal(t, []any{"ops", "dev"}, fields["ownerInput"]["enum"])
	require.Equal(t, map[string]any{"type": "string"}, fields["labels"]["additionalProperties"])

	require.Equal(t, "${{ secrets.password }}", request.Inputs["password"])
	require.Equal(t, map[string]any{"title": "Password", "type": "string", "ui:field": "Secret"}, fields["password"])
}

func TestTemplateAsksOnlyForWhatIsNeeded(t *testing.T) {
	require.Equal(t, []string{"instanceType"}, generate(t, embedded(t, "aws-ec2")).Spec.Parameters[1].Then.Required)
	require.Len(t, generate(t, load(t, smallManifest, "")).Spec.Parameters, 1)
}

func TestTheBucketsTemplateIsInStep(t *testing.T) {
	want, err := embedded(t, "aws-s3-bucket").Template()
	require.NoError(t, err)
	got, err := os.ReadFile("../../templates/aws-s3-bucket/template.yaml")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "generate it again with `rigger blueprint template`")
}
