package terraform

import (
	"maps"
	"slices"
)

// Ignore adds to Options.IgnoreChanges, for the plans that follow.
func (w *Workspace) Ignore(address, path string) error {
	ignore := map[string][]string{}
	maps.Copy(ignore, w.options.IgnoreChanges)
	ignore[address] = append(slices.Clone(ignore[address]), path)
	overrides, err := overrideBlocks(w.module.Setup, ignore)
	if err != nil {
		return err
	}
	w.options.IgnoreChanges, w.planned = ignore, false
	return w.dir.write(overrideFile, overrides)
}
