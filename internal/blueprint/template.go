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

// parameter lets a program that runs the template give one input, or its reference, by a name of its own.
type parameter struct {
	Input string
	// Expression reads it from the task's parameters or, since those are stored, from its secrets.
	Expression string
}

// Template returns the blueprint's Backstage template: a form, and the steps that submit it. The form asks Rigger for
// the inputs when it opens, since an existing resource may be on another version.
func (b *Blueprint) Template() ([]byte, error) {
	form := struct {
		Manifest
		Vendor             *resource.Vendor
		Pages              []string
		Values, References []parameter
	}{Manifest: b.Manifest, Vendor: b.Vendor(), Pages: b.furtherPages()}
	form.Values, form.References = b.parameters()
	var text bytes.Buffer
	if err := backstageTemplate.Execute(&text, form); err != nil {
		return nil, fmt.Errorf("generating the template of %s: %w", b.Name, err)
	}
	return text.Bytes(), nil
}

// furtherPages returns the titles of the form's pages after the first.
func (b *Blueprint) furtherPages() (titles []string) {
	for _, v := range b.Variables {
		known := slices.ContainsFunc(titles, func(title string) bool { return strings.EqualFold(title, v.Page) })
		if v.Page != "" && !known {
			titles = append(titles, v.Page)
		}
	}
	return titles
}

func (b *Blueprint) parameters() (values, references []parameter) {
	// The form's other parameters have an underscore, which no input's has.
	taken := map[string]bool{"name": true, "action": true, "owner": true, "region": true, "description": true, "ttl": true}
	unique := func(name string) string {
		for taken[name] {
			name += "Input"
		}
		taken[name] = true
		return name
	}
	for _, v := range b.Variables {
		name, source := unique(parameterName(v.Name)), "parameters."
		if v.Sensitive {
			source = "secrets."
		}
		values = append(values, parameter{v.Name, source + name})
		if v.Pick != "" {
			references = append(references, parameter{v.Name, "parameters." + unique(name+"From")})
		}
	}
	return values, references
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
