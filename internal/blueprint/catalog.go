package blueprint

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/templates"
)

// Catalog holds the blueprints that a process starts with. It never changes.
type Catalog struct {
	byName map[string]*Blueprint
	// folders names those that come from blueprint_dir.
	folders map[string]bool
}

// LoadCatalog reads the embedded blueprints and, unless dir is empty, each folder of dir. A folder takes the place of
// the embedded blueprint with its name. A blueprint that Check refuses fails the whole catalog.
func LoadCatalog(dir string) (*Catalog, error) {
	c := &Catalog{byName: map[string]*Blueprint{}}
	if err := c.addAll(templates.FS); err != nil {
		return nil, fmt.Errorf("loading the embedded blueprints: %w", err)
	}
	if dir == "" {
		return c, nil
	}
	own := &Catalog{byName: map[string]*Blueprint{}}
	if err := own.addAll(os.DirFS(dir)); err != nil {
		return nil, fmt.Errorf("loading the blueprints in %s: %w", dir, err)
	}
	c.folders = map[string]bool{}
	for name, b := range own.byName {
		c.byName[name], c.folders[name] = b, true
	}
	return c, nil
}

func (c *Catalog) addAll(fsys fs.FS) error {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		// Stat follows symbolic links, which is how Kubernetes mounts a folder.
		info, err := fs.Stat(fsys, entry.Name())
		if err == nil && info.IsDir() {
			err = c.add(fsys, entry.Name())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	return nil
}

func (c *Catalog) add(fsys fs.FS, folder string) error {
	sub, err := fs.Sub(fsys, folder)
	if err != nil {
		return err
	}
	b, err := Load(sub)
	if err != nil {
		return err
	}
	// Otherwise a copied folder would silently take the place of its original.
	if b.Name != resource.Fold(folder) {
		return resource.Errorf(CodeInvalid, "%s names the blueprint %q, but its folder is %q.", ManifestFile, b.Name, folder).
			WithHint("Give both the same name.")
	}
	if err := b.Check().Err(); err != nil {
		return err
	}
	c.byName[b.Name] = b
	return nil
}

// With returns the catalog with published blueprints in it. One takes the place of an embedded blueprint, which a later
// release may bring under its name, but not of a folder.
func (c *Catalog) With(published []*Blueprint) *Catalog {
	all := &Catalog{byName: maps.Clone(c.byName), folders: c.folders}
	for _, b := range published {
		if !c.folders[b.Name] {
			all.byName[b.Name] = b
		}
	}
	return all
}

// For returns the catalog without the embedded blueprints of the clouds that an installation does not serve.
func (c *Catalog) For(serves func(*resource.Vendor) bool) *Catalog {
	some := &Catalog{byName: maps.Clone(c.byName), folders: c.folders}
	maps.DeleteFunc(some.byName, func(name string, b *Blueprint) bool { return !c.folders[name] && !serves(b.Vendor()) })
	return some
}

// Named returns the blueprint with exactly that name, or nil.
func (c *Catalog) Named(name string) *Blueprint { return c.byName[name] }

// InFolder reports whether a blueprint comes from blueprint_dir.
func (c *Catalog) InFolder(name string) bool { return c.folders[name] }

// Get returns the blueprint that name spells, or an Error that names the nearest.
func (c *Catalog) Get(name string) (*Blueprint, error) {
	known, err := resource.ParseChoice("blueprint", name, slices.Collect(maps.Keys(c.byName)))
	if err != nil {
		return nil, err
	}
	return c.byName[known], nil
}

// All returns the blueprints, sorted by name.
func (c *Catalog) All() []*Blueprint {
	return slices.SortedFunc(maps.Values(c.byName), func(a, b *Blueprint) int { return strings.Compare(a.Name, b.Name) })
}
