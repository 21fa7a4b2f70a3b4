// Package source turns the address of a module into one bundle that needs nothing else. It runs where a blueprint is
// published from, with that person's own access to git and registries.
package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// Options stand in for the manifest of a module that has none.
type Options struct {
	// Name defaults to the last part of the address.
	Name string
	// Version narrows the releases of a registry's module.
	Version string
	// Members finds those of a stack. Without it, a stack is resolved only as far as its Bundle.
	Members blueprint.Finder
}

// Resolved is a blueprint with all that it calls.
type Resolved struct {
	// Blueprint is nil for a stack whose members were not looked for.
	*blueprint.Blueprint
	// Bundle is keyed by the path in the blueprint's folder.
	Bundle map[string][]byte
	// Label is the release or the ref that was fetched, if the address has one.
	Label string
}

// Resolve reads a blueprint's folder, a module's folder, or a module or a blueprint at any address that Terraform
// knows.
func Resolve(ctx context.Context, address string, options Options) (*Resolved, error) {
	scratch, err := os.MkdirTemp("", "rigger-source-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	g := &gatherer{scratch: scratch, packages: map[string]*pack{}, placed: map[string]bool{}}
	defer g.close()

	address = strings.TrimSpace(address)
	start, err := g.start(ctx, address, options.Version)
	if err != nil {
		return nil, err
	}
	g.root, err = g.readManifest(ctx, start, address, options)
	if err != nil {
		return nil, err
	}
	b, err := g.complete(ctx, options.Members)
	if err != nil {
		return nil, err
	}
	manifest, err := blueprint.ParseManifest(g.bundle.Files[blueprint.ManifestFile])
	if err != nil {
		return nil, err
	}
	name := resource.Fold(options.Name)
	if name != "" && name != manifest.Name {
		return nil, resource.Invalid("name", "%s names the blueprint %s, not %s.", blueprint.ManifestFile, manifest.Name, name)
	}
	return &Resolved{Blueprint: b, Bundle: g.bundle.Files, Label: cmp.Or(g.root.label, start.label)}, nil
}

// complete gathers the module, or makes sure that a stack has none.
func (g *gatherer) complete(ctx context.Context, members blueprint.Finder) (*blueprint.Blueprint, error) {
	manifest := g.bundle.Files[blueprint.ManifestFile]
	if !blueprint.DeclaresMembers(manifest) {
		if _, err := g.module(ctx, g.root, 0); err != nil {
			return nil, err
		}
		return g.bundle.Complete(g.origins...)
	}
	entries, err := fs.ReadDir(g.root.files, g.root.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() == blueprint.ModuleDir || blueprint.IsCode(entry.Name()) {
			return nil, blueprint.ErrModuleBesideMembers(manifest)
		}
	}
	if members == nil {
		return nil, nil
	}
	return members.FromFiles(g.bundle.Files)
}

func (g *gatherer) start(ctx context.Context, address, version string) (place, error) {
	if info, err := os.Stat(address); err == nil && info.IsDir() {
		g.home, err = filepath.Abs(address)
		if err != nil {
			return place{}, err
		}
		return g.folder(g.home)
	} else if err == nil || blueprint.IsLocal(address) || filepath.IsAbs(address) || !strings.Contains(address, "/") {
		return place{}, resource.Invalid("source", "%s is not a folder.", address).
			WithHint("Name the folder that holds %s or a module, a git address, or a registry address.", blueprint.ManifestFile)
	}
	return g.fetch(ctx, address, version)
}

// readManifest adds the manifest to the bundle, or makes one up, and returns where the root module is.
func (g *gatherer) readManifest(ctx context.Context, start place, address string, options Options) (place, error) {
	err := g.bundle.Copy(blueprint.ManifestFile, start.files, path.Join(start.dir, blueprint.ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		if start.local != "" {
			address = "./" + filepath.Base(start.local)
		}
		name := cmp.Or(options.Name, nameOf(address))
		text, _ := yaml.Marshal(struct {
			Name, Source string
			Version      string `yaml:",omitempty"`
		}{name, address, options.Version}, 2)
		return start, g.bundle.Add(blueprint.ManifestFile, bytes.NewReader(text), false)
	} else if err != nil {
		return place{}, start.explain(blueprint.ManifestFile, err)
	}
	manifest, err := blueprint.ParseManifest(g.bundle.Files[blueprint.ManifestFile])
	if err != nil || blueprint.DeclaresMembers(g.bundle.Files[blueprint.ManifestFile]) {
		return start, err
	}
	_, absent := fs.Stat(start.files, path.Join(start.dir, blueprint.ModuleDir))
	switch source := strings.TrimSuffix(manifest.Source, "/"); {
	case source == blueprint.ModuleDir, source == "" && !errors.Is(absent, fs.ErrNotExist):
		return g.locate(ctx, start, "./"+blueprint.ModuleDir, "")
	case source == "":
		return start, nil
	}
	return g.locate(ctx, start, manifest.Source, manifest.Version)
}

// nameOf proposes a blueprint's name for the module at an address.
func nameOf(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if parts := registryAddress.FindStringSubmatch(address); parts != nil && parts[5] == "" {
		address = parts[3]
	}
	name := strings.TrimSuffix(path.Base(address), ".git")
	return strings.ReplaceAll(strings.TrimPrefix(resource.Fold(name), "terraform-"), "_", "-")
}
