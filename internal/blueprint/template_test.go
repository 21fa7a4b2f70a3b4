package blueprint_test

import (
	"maps"
	"os"
	"path/filepath"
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
			Title      string
			Properties map[string]map[string]any
			Options    struct {
				Blueprint string
				Fields    map[string]string
				Pages     []string
			} `yaml:"ui:options"`
		}
		Steps []struct {
			Input struct {
				Blueprint          string
				Inputs, References map[string]string
				Exact              []string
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

func TestAProgramCanGiveTheTemplateEachInput(t *testing.T) {
	b := everyType(t)
	template := generate(t, b)
	require.Equal(t, "Every type: #1", template.Metadata.Title)
	require.Equal(t, "One variable of each kind. ${{ Not a template. }}", template.Metadata.Description)

	request := template.Spec.Steps[0].Input
	require.Equal(t, "every-type", request.Blueprint)
	require.Len(t, request.Inputs, len(b.Variables))
	require.Equal(t, "${{ parameters.countOf }}", request.Inputs["count_of"])
	require.Equal(t, "${{ parameters.ownerInput }}", request.Inputs["owner"], "owner is taken by the resource's owner")
	require.Equal(t, "${{ secrets.password }}", request.Inputs["password"])
}

// The form asks Rigger for the inputs, so that a resource on any version gets its own.
func TestTheFormHoldsNoVersionsFields(t *testing.T) {
	fields := generate(t, everyType(t)).Spec.Parameters[0].Properties
	require.Equal(t, generate(t, load(t, smallManifest, "")).Spec.Parameters[0].Properties, fields)
	require.Contains(t, fields, "rigger_inputs")
}

// The form forecasts a request by its mapping, and the step sends one by its own input.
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
		passed := parametersIn("", steps.Spec.Steps[0].Input)
		for parameter, place := range want {
			require.Equal(t, place, passed[parameter], parameter)
		}
		exact := []string{"${{ parameters.rigger_inputs }}", "${{ secrets.rigger_inputs }}"}
		require.Equal(t, exact, template.Spec.Steps[0].Input.Exact)
		asked := append(slices.Collect(maps.Keys(want)), "rigger_summary", "rigger_draft", "rigger_inputs")
		require.ElementsMatch(t, asked, slices.Collect(maps.Keys(page.Properties)))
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

func TestTheGeneratedTemplatesAreInStep(t *testing.T) {
	paths, err := filepath.Glob("../../templates/*/template.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		if strings.HasPrefix(string(got), "# Generated") {
			want, err := embedded(t, filepath.Base(filepath.Dir(path))).Template()
			require.NoError(t, err)
			require.Equal(t, string(want), string(got), "generate it again with `rigger blueprint template`")
		}
	}
}
