package blueprint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

var (
	bareKey  = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	sigilRun = regexp.MustCompile(`[$%]{3,}\{`)
)

// TFVars returns terraform.tfvars for inputs that Validate returned, and for the reserved variables that the module
// declares. It writes every input that it is given: for a repository, pass only the plain half of Split.
func (b *Blueprint) TFVars(inputs map[string]any, reserved Reserved) []byte {
	var text strings.Builder
	assign := func(name string, value any) {
		fmt.Fprintf(&text, "%s = %s\n", name, literal(value))
	}
	if len(b.reserved) > 0 {
		text.WriteString("# Set by Rigger. A pull request cannot change these.\n")
		for _, name := range b.reserved {
			assign(name, reserved.values()[name])
		}
		text.WriteString("\n")
	}
	text.WriteString("# Inputs, described with the module's variables.\n")
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		assign(name, inputs[name])
	}
	return hclwrite.Format([]byte(text.String()))
}

// literal writes a value as HCL.
func literal(value any) string {
	switch value := value.(type) {
	case string:
		return quote(value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = literal(item)
		}
		if line := strings.Join(items, ", "); !strings.Contains(line, "\n") {
			return "[" + line + "]"
		}
		return "[\n" + strings.Join(items, ",\n") + ",\n]"
	case map[string]any:
		if len(value) == 0 {
			return "{}"
		}
		var entries strings.Builder
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := key
			// A bare `for` would start an expression.
			if !bareKey.MatchString(key) || key == "for" {
				name = quote(key)
			}
			fmt.Fprintf(&entries, "%s = %s\n", name, literal(value[key]))
		}
		return "{\n" + entries.String() + "}"
	}
	converted, err := toCty(value)
	if err != nil {
		panic(fmt.Sprintf("blueprint: TFVars was given a %T that Validate did not return", value))
	}
	return string(hclwrite.TokensForValue(converted).Bytes())
}

// quote writes text so that HCL reads it back unchanged. HCL's own escapes, $${ and %%{, are misread after a further
// $ or %, so a run of those before a brace is written in code points.
func quote(text string) string {
	quoted := string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
	return sigilRun.ReplaceAllStringFunc(quoted, func(run string) string {
		return strings.NewReplacer("$", `\u0024`, "%", `\u0025`).Replace(run[:len(run)-2]) + "{"
	})
}
