package blueprint

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/templates"
)

// Catalog holds the blueprints that a process starts with. It never changes.
type Catalog struct {
	byName map[string]*Blueprint
	// folders names those that come from blueprint_dir.
	folders  map[string]bool
	withheld error
}

// LoadCatalog reads the embedded blueprints and, unless dir is empty, each folder of dir. A folder takes the place of
// the embedded blueprint with its name, as a member of stacks too. A blueprint that Check refuses fails the whole
// catalog.
func LoadCatalog(dir string) (*Catalog, error) {
	c := &Catalog{byName: map[string]*Blueprint{}, folders: map[string]bool{}}
	embedded, embeddedStacks, err := listFolders(templates.FS)
	if err == nil {
		err = c.addAll(templates.FS, embedded)
	}
	if err != nil {
		return nil, fmt.Errorf("loading the embedded blueprints: %w", err)
	}
	if dir == "" {
		return c, c.addAll(templates.FS, embeddedStacks)
	}
	own, ownStacks, err := listFolders(os.DirFS(dir))
	if err == nil {
		err = c.addAll(os.DirFS(dir), own)
	}
	for _, folder := range slices.Concat(own, ownStacks) {
		c.folders[resource.Fold(folder)] = true
	}
	for _, folder := range embeddedStacks {
		// A new release must start although a folder is not the member that its stack expects.
		if !c.folders[folder] {
			c.withheld = errors.Join(c.withheld, c.addAll(templates.FS, []string{folder}))
		}
	}
	if err == nil {
		err = c.addAll(os.DirFS(dir), ownStacks)
	}
	if err != nil {
		return nil, fmt.Errorf("loading the blueprints in %s: %w", dir, err)
	}
	return c, nil
}

// Withheld says which embedded stacks are left out, because a folder has replaced a member with one that does not fit.
func (c *Catalog) Withheld() error { return c.withheld }

// listFolders returns those of blueprints with a module, and those of stacks.
func listFolders(fsys fs.FS) (modules, stacks []string, _ error) {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		// Stat follows symbolic links, which is how Kubernetes mounts a folder.
		info, err := fs.Stat(fsys, entry.Name())
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		if !info.IsDir() {
			continue
		}
		var manifest Bundle
		_ = manifest.Copy(ManifestFile, fsys, path.Join(entry.Name(), ManifestFile)) // Loading says what is wrong.
		if DeclaresMembers(manifest.Files[ManifestFile]) {
			stacks = append(stacks, entry.Name())
		} else {
			modules = append(modules, entry.Name())
		}
	}
	return modules, stacks, nil
}

func (c *Catalog) addAll(fsys fs.FS, folders []string) error {
	for _, folder := range folders {
		if err := c.add(fsys, folder); err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
	}
	return nil
}

func (c *Catalog) add(fsys fs.FS, folder string) error {
	sub, err := fs.Sub(fsys, folder)
	if err != nil {
		return err
	}
	b, err := Finder(c.findOwn).Load(sub)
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

// findOwn is the Finder of the stacks that a process starts with. Every process must pin the same, and does so before
// it has a database.
func (c *Catalog) findOwn(name, version string) (*Blueprint, string, error) {
	found, label, err := c.Find(name, version)
	if err != nil {
		refusal := refusalOf(err)
		return nil, "", refusal.WithHint("%s", strings.TrimSpace(refusal.Hint+" A stack in blueprint_dir can have only "+
			"members that are built in or in blueprint_dir. Publish one that has others."))
	}
	return found, label, nil
}

// Find is a Finder of the catalog's blueprints. Each has one version, which goes by its digest.
func (c *Catalog) Find(name, version string) (*Blueprint, string, error) {
	found, err := c.Get(name)
	if err != nil {
		return nil, "", err
	}
	label := resource.ShortDigest(found.Digest)
	if !slices.Contains([]string{"", "current", label, found.Digest}, version) {
		return nil, "", resource.Errorf(resource.CodeNotFound, "The blueprint %s has no version %.80q.", name, version).
			WithHint("Its only one is %s.", label)
	}
	return found, label, nil
}

// With returns the catalog with published blueprints in it. One takes the place of an embedded blueprint, which a later
// release may bring under its name, but not of a folder.
func (c *Catalog) With(published []*Blueprint) *Catalog {
	all := c.clone()
	for _, b := range published {
		if !c.folders[b.Name] {
			all.byName[b.Name] = b
		}
	}
	return all
}

// For returns the catalog without the embedded blueprints of the clouds that an installation does not serve.
func (c *Catalog) For(serves func(*resource.Vendor) bool) *Catalog {
	some := c.clone()
	maps.DeleteFunc(some.byName, func(name string, b *Blueprint) bool { return !c.folders[name] && !serves(b.Vendor()) })
	return some
}

func (c *Catalog) clone() *Catalog {
	return &Catalog{byName: maps.Clone(c.byName), folders: c.folders, withheld: c.withheld}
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
