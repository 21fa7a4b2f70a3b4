package blueprint

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"
	"text/template"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// TemplateFile is the name of the Backstage template in a blueprint's folder.
const TemplateFile = "template.yaml"

//go:embed template.yaml.tmpl
var templateText string

// Backstage has the braces.
var backstageTemplate = template.Must(template.New(TemplateFile).Delims("<<", ">>").
	Funcs(template.FuncMap{"yaml": indentedYAML}).Parse(templateText))

// formField ties a parameter of the form to an input.
type formField struct {
	Input     string
	Parameter string
	// Source is where the scaffolder keeps the value: parameters, or secrets, which it does not store with the task.
	Source string
	Schema *schema
}

// Template returns the blueprint's Backstage template: a form for its inputs, and the steps that submit it.
func (b *Blueprint) Template() ([]byte, error) {
	form := struct {
		Manifest
		Fields   []formField
		Required []string
	}{Manifest: b.Manifest}

	// The form's other parameters have an underscore, which no input's has.
	taken := map[string]bool{"name": true, "action": true, "owner": true, "region": true, "description": true, "ttl": true}
	for _, v := range b.Variables {
		parameter := parameterName(v.Name)
		for taken[parameter] {
			parameter += "Input"
		}
		taken[parameter] = true
		field := formField{Input: v.Name, Parameter: parameter, Source: "parameters", Schema: v.schema()}
		if v.Name == "tags" {
			// Beside the catalog's tags, the bare word would mean two things.
			field.Schema.Title = "AWS tags"
		}
		if v.Sensitive {
			field.Source = "secrets"
		}
		form.Fields = append(form.Fields, field)
		if v.Required {
			form.Required = append(form.Required, parameter)
		}
	}

	var text bytes.Buffer
	if err := backstageTemplate.Execute(&text, form); err != nil {
		return nil, fmt.Errorf("generating the template of %s: %w", b.Name, err)
	}
	return text.Bytes(), nil
}

// parameterName turns disk_size_gb into diskSizeGb, which Backstage's expressions can name.
func parameterName(input string) string {
	name := ""
	for _, word := range words(input) {
		if name != "" {
			word = capitalise(word)
		}
		name += word
	}
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "input" + name
	}
	return name
}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' })
}

func capitalise(text string) string {
	for _, first := range text {
		return string(unicode.ToUpper(first)) + text[len(string(first)):]
	}
	return ""
}

// indentedYAML writes a value for a place that is already indented by that many spaces.
func indentedYAML(spaces int, value any) (string, error) {
	if text, ok := value.(string); ok {
		value = oneLine(text)
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", "\n"+strings.Repeat(" ", spaces)), nil
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
