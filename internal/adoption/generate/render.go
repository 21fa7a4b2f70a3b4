package generate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/resource"
)

// lineWidth is how long a list may be on one line.
const lineWidth = 80

// escape returns text as it stands between quotes, where nothing in it is evaluated.
func escape(text string) string {
	quoted := hclwrite.TokensForValue(cty.StringVal(text)).Bytes()
	return string(quoted[1 : len(quoted)-1])
}

func (l *linker) resource(block *Block) string {
	_, name, _ := strings.Cut(block.Address, ".")
	text := l.body(block, block.trial.body)
	if ignored := block.trial.ignoring(); len(ignored) > 0 {
		const why = "# Secret, or not returned by an import, so it stays as it is in the cloud."
		text += fmt.Sprintf("\nlifecycle {\n%s\nignore_changes = [%s]\n}\n", why, strings.Join(ignored, ", "))
	}
	if text == "" {
		return fmt.Sprintf("resource %q %q {}\n", block.Type, name)
	}
	return fmt.Sprintf("resource %q %q {\n%s}\n", block.Type, name, strings.TrimPrefix(text, "\n"))
}

// body writes short arguments first, the naming and required ones before the rest; then long ones, blocks and tags.
func (l *linker) body(block *Block, settings body) string {
	var short, long, nested, tags string
	inOrder := func(a, b *setting) int { return cmp.Or(place(a)-place(b), cmp.Compare(sortName(a), sortName(b))) }
	for _, s := range slices.SortedStableFunc(slices.Values(settings), inOrder) {
		if !s.on {
			continue
		}
		for _, inner := range s.blocks {
			nested += fmt.Sprintf("\n%s {\n%s}\n", s.Name, strings.TrimPrefix(l.body(block, inner), "\n"))
		}
		var value string
		switch {
		case s.Fields != nil && (s.IsBlock || s.blocks != nil):
			continue
		case s.stoodIn():
			value = `"` + resource.Placeholder + `"`
		case s.encoded != nil:
			value = "jsonencode(" + l.expression(block, "", s.encoded) + ")"
		default:
			value = l.expression(block, s.Name, s.value)
		}
		switch line := s.Name + " = " + value + "\n"; {
		case s.Name == l.dialect.Labels.Given():
			tags = "\n" + line
		case strings.Contains(value, "\n"):
			long += "\n" + line
		default:
			short += line
		}
	}
	return short + long + nested + tags
}

// sortName keeps the end of a range beside its start.
func sortName(s *setting) string { return strings.Replace(s.Name, "to_port", "from_port_to", 1) }

func place(s *setting) int {
	switch {
	case s.Name == "name":
		return 0
	case s.Required || s.Name == "vpc_id":
		return 1
	}
	return 2
}

// leadingKeys are in the order in which people write a policy.
var leadingKeys = []string{"Version", "Id", "Sid", "Effect", "Principal", "Action", "Resource"}

func compareKeys(a, b string) int {
	rank := func(key string) int { return slices.Index(append(slices.Clone(leadingKeys), key), key) }
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b))
}

func (l *linker) expression(block *Block, argument string, value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return l.text(block, argument, value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = l.expression(block, argument, item)
		}
		line := strings.Join(items, ", ")
		if len(items) < 2 || len(line) <= lineWidth && !strings.Contains(line, "\n") {
			return "[" + line + "]"
		}
		return "[\n" + strings.Join(items, ",\n") + ",\n]"
	case map[string]any:
		if len(value) == 0 {
			return "{}"
		}
		text := "{\n"
		for _, key := range slices.SortedFunc(maps.Keys(value), compareKeys) {
			spelt := key
			if !hclsyntax.ValidIdentifier(key) || slices.Contains([]string{"for", "null", "true", "false"}, key) {
				spelt = `"` + escape(key) + `"`
			}
			text += spelt + " = " + l.expression(block, "", value[key]) + "\n"
		}
		return text + "}"
	}
	return fmt.Sprint(value)
}
