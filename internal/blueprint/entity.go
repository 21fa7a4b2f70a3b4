package blueprint

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/yaml"
)

// Entity returns Template as the JSON that a catalog takes. Its keys keep their order, which is that of the form's
// fields.
func (b *Blueprint) Entity() (json.RawMessage, error) {
	text, err := b.Template()
	if err != nil {
		return nil, err
	}
	var entity ordered
	if err := yaml.Reread(text, &entity); err != nil {
		return nil, err
	}
	return json.Marshal(entity)
}

// ordered is YAML on its way to JSON.
type ordered struct{ node *yaml.Node }

func (o *ordered) UnmarshalYAML(node *yaml.Node) error {
	o.node = node
	return nil
}

func (o ordered) MarshalJSON() ([]byte, error) {
	switch o.node.Kind {
	case yaml.AliasNode:
		return ordered{o.node.Alias}.MarshalJSON()
	case yaml.SequenceNode:
		items := []ordered{}
		for _, item := range o.node.Content {
			items = append(items, ordered{item})
		}
		return json.Marshal(items)
	case yaml.MappingNode:
		var entries []string
		for pair := range slices.Chunk(o.node.Content, 2) {
			key, _ := json.Marshal(pair[0].Value)
			value, err := ordered{pair[1]}.MarshalJSON()
			if err != nil {
				return nil, err
			}
			entries = append(entries, string(key)+":"+string(value))
		}
		return []byte("{" + strings.Join(entries, ",") + "}"), nil
	}
	var value any
	if err := o.node.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
