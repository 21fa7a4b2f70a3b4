package terraform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Ignore adds to Options.IgnoreChanges, for the plans that follow.
func (w *Workspace) Ignore(address, path string) error {
	ignore := map[string][]string{}
	maps.Copy(ignore, w.options.IgnoreChanges)
	ignore[address] = append(slices.Clone(ignore[address]), path)
	overrides, err := overrideBlocks(w.module, ignore)
	if err != nil {
		return err
	}
	w.options.IgnoreChanges, w.planned = ignore, false
	return os.WriteFile(filepath.Join(w.dir.module(), overrideFile), overrides, 0o600)
}

// WithAttributes returns a state in which the object of a type with an id has other values for some attributes.
func WithAttributes(data []byte, objectType, id string, values map[string]any) ([]byte, error) {
	var file map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}
	entries, _ := file["resources"].([]any)
	for _, entry := range entries {
		if member(entry, "mode") != "managed" || member(entry, "type") != objectType {
			continue
		}
		instances, _ := member(entry, "instances").([]any)
		for _, instance := range instances {
			if attributes, ok := member(instance, "attributes").(map[string]any); ok && idOf(attributes) == id {
				maps.Copy(attributes, values)
			}
		}
	}
	return json.Marshal(file)
}
