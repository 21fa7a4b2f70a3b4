package statefile

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// document is a state with all that this package does not know of left as it is.
type document map[string]any

func decode(data []byte) (file document, err error) {
	if data == nil {
		return document{
			"version": stateFormat, "serial": json.Number("0"), "lineage": uuid.NewString(), "outputs": map[string]any{},
		}, nil
	}
	if err := exact.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}
	return file, nil
}

// next encodes the document as the version that follows.
func (d document) next() ([]byte, error) {
	number, _ := d["serial"].(json.Number)
	serial, err := number.Int64()
	if err != nil {
		return nil, fmt.Errorf("reading the state's serial: %w", err)
	}
	d["serial"] = serial + 1
	d["resources"] = slices.DeleteFunc(append([]any{}, listAt(d, "resources")...), func(entry any) bool {
		return len(listAt(entry.(map[string]any), "instances")) == 0
	})
	return json.Marshal(d)
}

func listAt(parent map[string]any, key string) []any {
	items, _ := parent[key].([]any)
	return items
}

// managed returns the entries of the resource blocks.
func (d document) managed() (entries []map[string]any) {
	for _, item := range listAt(d, "resources") {
		if entry, ok := item.(map[string]any); ok && entry["mode"] == "managed" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func addressOf(entry map[string]any, instance any) string {
	key := cloud.Value(instance, "index_key")
	return stateResource{
		Module: cloud.Text(entry, "module"), Type: cloud.Text(entry, "type"), Name: cloud.Text(entry, "name"),
	}.address(key)
}

// Within reports whether an object's address is the wanted one or, if that has no key, belongs to its block.
func Within(address, wanted string) bool {
	rest, ok := strings.CutPrefix(address, wanted)
	return ok && (rest == "" || strings.HasPrefix(rest, "[") && !strings.HasSuffix(wanted, "]") &&
		strings.HasSuffix(rest, "]") && !strings.Contains(rest, "]."))
}

// Without returns the next version of a state, which lacks the objects Within an address, and their addresses.
func Without(data []byte, addresses ...string) (_ []byte, removed []string, err error) {
	file, err := decode(data)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range file.managed() {
		entry["instances"] = slices.DeleteFunc(listAt(entry, "instances"), func(instance any) bool {
			at := addressOf(entry, instance)
			goes := slices.ContainsFunc(addresses, func(address string) bool { return Within(at, address) })
			if goes {
				removed = append(removed, at)
			}
			return goes
		})
	}
	data, err = file.next()
	return data, slices.Compact(removed), err
}

// Made is an object as its provider returned it.
type Made struct {
	Address string `json:"address,omitempty"`
	// Provider is the source in full.
	Provider string `json:"provider"`
	// Alias, if set, is the NAME.ALIAS of its configuration.
	Alias         string          `json:"-"`
	SchemaVersion uint64          `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes,omitempty"`
	Private       []byte          `json:"private,omitempty"`
	Tainted       bool            `json:"tainted,omitempty"`
}

// With returns the next version of a state, which has an object. With depose, one at that address is kept for Terraform
// to delete; otherwise it is dropped.
func With(data []byte, made Made, depose bool) ([]byte, error) {
	file, err := decode(data)
	if err != nil {
		return nil, err
	}
	block, key, err := parseAddress(made.Address)
	if err != nil {
		return nil, err
	}
	entries := file.managed()
	at := slices.IndexFunc(entries, func(entry map[string]any) bool { return addressOf(entry, nil) == block.address(nil) })
	if at < 0 {
		provider := fmt.Sprintf("provider[%q]%s", made.Provider, path.Ext(made.Alias))
		entry := map[string]any{"mode": "managed", "type": block.Type, "name": block.Name, "provider": provider}
		if block.Module != "" {
			entry["module"] = block.Module
		}
		at, entries, file["resources"] = len(entries), append(entries, entry), append(listAt(file, "resources"), entry)
	}
	instances := slices.DeleteFunc(listAt(entries[at], "instances"), func(instance any) bool {
		taken := addressOf(entries[at], instance) == block.address(key) && cloud.Text(instance, "deposed") == ""
		if taken && depose {
			instance.(map[string]any)["deposed"] = strings.ToLower(rand.Text()[:8])
		}
		return taken && !depose
	})
	instance := map[string]any{
		"index_key": key, "schema_version": made.SchemaVersion, "attributes": made.Attributes, "private": made.Private,
	}
	if made.Tainted {
		instance["status"] = "tainted"
	}
	entries[at]["instances"] = append(instances, instance)
	return file.next()
}

func parseAddress(address string) (block stateResource, key any, err error) {
	steps, diags := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
	if !diags.HasErrors() {
		if index, ok := steps[len(steps)-1].(hcl.TraverseIndex); ok {
			steps = steps[:len(steps)-1]
			if index.Key.Type() == cty.String {
				key = index.Key.AsString()
			} else {
				key = json.Number(index.Key.AsBigFloat().Text('g', 20))
			}
		}
	}
	if diags.HasErrors() || len(steps) < 2 {
		return block, nil, resource.Invalid("address", "%.200q is not the address of an object.", address)
	}
	text := func(step hcl.Traverser) string {
		return strings.TrimPrefix(string(step.SourceRange().SliceBytes([]byte(address))), ".")
	}
	kind := steps[len(steps)-2]
	return stateResource{
		Module: address[:kind.SourceRange().Start.Byte], Type: text(kind), Name: text(steps[len(steps)-1]),
	}, key, nil
}

// WithAttributes returns a state in which the object of a type with an id has other values for some attributes.
func WithAttributes(data []byte, objectType, id string, values map[string]any) ([]byte, error) {
	file, err := decode(data)
	if err != nil {
		return nil, err
	}
	for _, entry := range file.managed() {
		for _, instance := range listAt(entry, "instances") {
			if attributes, ok := cloud.Value(instance, "attributes").(map[string]any); ok &&
				entry["type"] == objectType && attributes["id"] == id {
				maps.Copy(attributes, values)
			}
		}
	}
	return json.Marshal(file)
}
