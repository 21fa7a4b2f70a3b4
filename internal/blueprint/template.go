package blueprint

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// TemplateFile is the name of the Backstage template in a blueprint's folder.
const TemplateFile = "template.yaml"

//go:embed template.yaml.tmpl
var templateText string

// Backstage has the braces.
var backstageTemplate = template.Must(template.New(TemplateFile).Delims("<<", ">>").
	Funcs(template.FuncMap{"yaml": indentedYAML}).Parse(templateText))

// formField ties a parameter of the form to an input, or to its reference.
type formField struct {
	Input     string
	Parameter string
	// Part is the field of a request that it fills: inputs or references.
	Part string
	// Source is where the scaffolder keeps the value: parameters, or secrets, which it does not store with the task.
	Source string
	Schema *schema
	Page   int
}

// formPage is one page of the form. The first also asks for what every resource has.
type formPage struct {
	Title    string
	Fields   []formField
	Required []string
}

// Template returns the blueprint's Backstage template: a form for its inputs, and the steps that submit it.
func (b *Blueprint) Template() ([]byte, error) {
	pages := b.formPages()
	form := struct {
		Manifest
		Vendor             *resource.Vendor
		First              formPage
		Further            []formPage
		Fields             []formField
		Values, References []formField
	}{Manifest: b.Manifest, Vendor: b.Vendor(), First: pages[0], Further: pages[1:]}
	for _, page := range pages {
		for _, field := range page.Fields {
			if form.Fields = append(form.Fields, field); field.Part == "inputs" {
				form.Values = append(form.Values, field)
			} else {
				form.References = append(form.References, field)
			}
		}
	}
	var text bytes.Buffer
	if err := backstageTemplate.Execute(&text, form); err != nil {
		return nil, fmt.Errorf("generating the template of %s: %w", b.Name, err)
	}
	return text.Bytes(), nil
}

func (b *Blueprint) formPages() []formPage {
	// The form's other parameters have an underscore, which no input's has.
	taken := map[string]bool{"name": true, "action": true, "owner": true, "region": true, "description": true, "ttl": true}
	unique := func(parameter string) string {
		for taken[parameter] {
			parameter += "Input"
		}
		taken[parameter] = true
		return parameter
	}
	pages := []formPage{{}}
	for _, v := range b.Variables {
		at := slices.IndexFunc(pages, func(page formPage) bool { return strings.EqualFold(page.Title, v.Page) })
		if at < 0 {
			at, pages = len(pages), append(pages, formPage{Title: v.Page})
		}
		page := &pages[at]
		field := formField{Input: v.Name, Parameter: unique(parameterName(v.Name)), Part: "inputs", Source: "parameters", Schema: v.schema(), Page: at}
		if vendor := b.Vendor(); v.Name == vendor.Labels.Given() && v.Title == "" {
			// Beside the catalog's tags, the bare word would mean two things.
			field.Schema.Title = vendor.Name + " " + v.Name
		}
		if v.Name == b.Manifest.InstanceTypeInput && v.Choices == nil {
			field.Schema.Field, field.Schema.Options = "RiggerInstanceType", map[string]any{"blueprint": b.Name}
		}
		if v.Pick != "" {
			picker := field
			picker.Parameter, picker.Part = unique(field.Parameter+"From"), "references"
			picker.Schema = &schema{Type: "string", Title: field.Schema.Title + " from", Options: map[string]any{"pick": v.Pick}}
			page.Fields = append(page.Fields, picker)
		} else if v.Required {
			page.Required = append(page.Required, field.Parameter)
		}
		if v.Sensitive {
			field.Source = "secrets"
		}
		page.Fields = append(page.Fields, field)
	}
	return pages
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
	text, err := yaml.Marshal(value, 2)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.TrimSuffix(string(text), "\n"), "\n", "\n"+strings.Repeat(" ", spaces)), nil
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
