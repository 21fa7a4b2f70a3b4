package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

const (
	// calledDir holds the modules that lie outside the root module's folder.
	calledDir = "rigger_modules"
	// maxDepth bounds both calls within calls and folders within folders, either of which a link can make endless.
	maxDepth = 32
)

// pack is one tree of files: a repository, an archive or a folder. No link is followed out of it.
type pack struct {
	root  *os.Root
	files fs.FS
	// slug is its folder under calledDir, and name is how a message calls it.
	slug, name string
	// local is its path, unless it was fetched.
	local string
	label string
}

// place is a folder in a pack.
type place struct {
	*pack
	dir string
}

// gatherer walks from the root module through all that it calls.
type gatherer struct {
	scratch string
	// home is the folder that was named, if one was.
	home     string
	packages map[string]*pack
	root     place
	placed   map[string]bool
	bundle   blueprint.Bundle
	origins  []blueprint.Origin
}

func (g *gatherer) open(key, name, dir string) (*pack, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, resource.Errorf(blueprint.CodeInvalid, "%s cannot be read: %v.", name, errors.Unwrap(err))
	}
	sum := sha256.Sum256([]byte(key))
	g.packages[key] = &pack{
		root: root, files: root.FS(), name: name, slug: fmt.Sprintf("%s-%x", strings.Trim(nameOf(name), "."), sum[:4]),
	}
	return g.packages[key], nil
}

func (g *gatherer) close() {
	for _, p := range g.packages {
		_ = p.root.Close()
	}
}

// folder opens a local folder. Its key is relative, so that the digest is the same in every checkout.
func (g *gatherer) folder(dir string) (place, error) {
	key, err := filepath.Rel(g.home, dir)
	if known := g.packages[key]; err != nil || known != nil {
		return place{known, "."}, err
	}
	p, err := g.open(key, filepath.ToSlash(key), dir)
	if err == nil {
		p.local = dir
	}
	return place{p, "."}, err
}

// locate finds the module that a source names, seen from a caller.
func (g *gatherer) locate(ctx context.Context, from place, source, version string) (place, error) {
	if !blueprint.IsLocal(source) && !filepath.IsAbs(source) {
		return g.fetch(ctx, source, version)
	}
	switch dir := path.Join(from.dir, source); {
	case fs.ValidPath(dir) && !filepath.IsAbs(source):
		return place{from.pack, dir}, nil
	case from.local == "":
		return place{}, resource.Errorf(blueprint.CodeInvalid, "%s calls %s, which lies outside it.", from.name, source)
	case filepath.IsAbs(source):
		return g.folder(source)
	default:
		return g.folder(filepath.Join(from.local, dir))
	}
}

// folderOf returns the path in the bundle of a place. What lies within the root module's folder stays there.
func (g *gatherer) folderOf(at place) string {
	inside, err := filepath.Rel(g.root.dir, at.dir)
	if at.pack == g.root.pack && err == nil && filepath.IsLocal(inside) {
		return path.Join(blueprint.ModuleDir, filepath.ToSlash(inside))
	}
	return path.Join(blueprint.ModuleDir, calledDir, at.slug, at.dir)
}

// module adds a module and those that it calls to the bundle, and returns its folder there.
func (g *gatherer) module(ctx context.Context, at place, depth int) (string, error) {
	into := g.folderOf(at)
	if g.placed[into] {
		return into, nil
	}
	g.placed[into] = true
	if depth > maxDepth {
		return "", resource.Errorf(blueprint.CodeInvalid, "Modules call each other more than %d deep.", maxDepth)
	}
	names, err := g.copy(at, into)
	if err != nil {
		return "", err
	}
	if err := g.copyNamed(at, into); err != nil {
		return "", err
	}
	for _, name := range names {
		to := path.Join(into, name)
		if !blueprint.IsCode(name) || path.Dir(name) != "." || g.bundle.Files[to] == nil {
			continue
		}
		redirected, err := blueprint.RedirectCalls(to, g.bundle.Files[to], func(source, version string) (string, error) {
			called, err := g.locate(ctx, at, source, version)
			if err != nil {
				return "", err
			}
			dir, err := g.module(ctx, called, depth+1)
			if err != nil || blueprint.IsLocal(source) && path.Join(into, source) == dir {
				return source, err
			}
			way, err := filepath.Rel(into, dir)
			way = filepath.ToSlash(way)
			if !blueprint.IsLocal(way) {
				way = "./" + way
			}
			return way + "/", err
		})
		if err != nil {
			return "", err
		}
		g.bundle.Files[to] = redirected
	}
	return into, nil
}

// copy adds what is needed of a folder to the bundle, and returns the names of those files within it.
func (g *gatherer) copy(at place, into string) ([]string, error) {
	names, err := at.needed(at.dir, 0, false)
	if err != nil {
		return nil, err
	}
	g.origins = append(g.origins, blueprint.Origin{Files: at.files, Dir: at.dir, Into: into})
	for _, name := range names {
		if err := g.bundle.Copy(path.Join(into, name), at.files, path.Join(at.dir, name)); err != nil {
			return nil, at.explain(path.Join(at.dir, name), err)
		}
	}
	return names, nil
}

// copyNamed adds what a module's code reads outside its own folder, and refuses what the bundle could not hold at the
// place where the code looks for it. A path at which nothing exists may be one that the module writes to.
func (g *gatherer) copyNamed(at place, into string) error {
	mentions := blueprint.ReadMentions(at.files, at.dir)
	if mentions == nil {
		return nil
	}
	for _, way := range mentions.Paths {
		from, to := path.Join(at.dir, way), path.Join(into, way)
		info, err := fs.Stat(at.files, from)
		if !fs.ValidPath(from) && at.local != "" {
			info, err = os.Stat(filepath.Join(at.local, from))
		}
		switch {
		case err != nil, blueprint.Unfit(to) && info.IsDir():
			continue
		case blueprint.Unfit(to):
			return resource.Errorf(blueprint.CodeInvalid, "%s reads %s, which no blueprint can hold.", at.name, from).
				WithHint("States, workflows and the folders of git and Terraform are left out. Move what the module needs.")
		case filepath.IsLocal(way):
			continue
		case !fs.ValidPath(from) || to != g.folderOf(place{at.pack, from}):
			return resource.Errorf(blueprint.CodeInvalid, "The module in %s reads %s, which lies outside its folder.",
				path.Join(at.name, at.dir), way).
				WithHint("Move that into the module's folder, or publish a folder that holds both and calls the module.")
		case info.IsDir():
			_, err = g.copy(place{at.pack, from}, to)
		default:
			if err = g.bundle.Copy(to, at.files, from); err != nil {
				err = at.explain(from, err)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// needed lists the files of a folder and of those in it. A folder that holds Terraform code, such as an example, comes
// along only if it is called, or if the code names it or a folder around it.
func (p *pack) needed(dir string, depth int, named bool) (names []string, err error) {
	entries, err := fs.ReadDir(p.files, dir)
	if err != nil || depth > maxDepth {
		return nil, p.explain(dir, err)
	}
	mentions := blueprint.ReadMentions(p.files, dir)
	for _, entry := range entries {
		name := entry.Name()
		ofBlueprint := name == blueprint.ManifestFile ||
			name == blueprint.TemplateFile && p.holds(dir, blueprint.ManifestFile)
		if blueprint.Unfit(name) || depth == 0 && ofBlueprint {
			continue
		}
		info, err := fs.Stat(p.files, path.Join(dir, name))
		wanted := named || mentions != nil && mentions.Names(name)
		switch {
		case mentions.Aside(name, err != nil || info.IsDir()) || err != nil && mentions.Aside(name, false):
		case err != nil:
			return nil, p.explain(path.Join(dir, name), err)
		case info.Mode().IsRegular():
			names = append(names, name)
		case info.IsDir() && (wanted || !p.holdsCode(path.Join(dir, name))):
			inner, err := p.needed(path.Join(dir, name), depth+1, wanted)
			if err != nil {
				return nil, err
			}
			for _, file := range inner {
				names = append(names, path.Join(name, file))
			}
		}
	}
	return names, nil
}

func (p *pack) holds(dir, name string) bool {
	_, err := fs.Stat(p.files, path.Join(dir, name))
	return err == nil
}

func (p *pack) holdsCode(dir string) (found bool) {
	_ = fs.WalkDir(p.files, dir, func(name string, entry fs.DirEntry, _ error) error {
		if blueprint.Unfit(name) && entry != nil && entry.IsDir() {
			return fs.SkipDir
		}
		found = blueprint.IsCode(name)
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// explain words the failure to read a path. Without an error, the path lies too deep.
func (p *pack) explain(name string, err error) error {
	whole := path.Join(p.name, name)
	if p.local == "" {
		whole = name + " in " + p.name
	}
	switch target, notLink := p.root.Readlink(name); {
	case resource.CodeOf(err) != "":
		return err
	case err == nil:
		return resource.Errorf(blueprint.CodeInvalid, "%s lies more than %d folders deep.", whole, maxDepth)
	case notLink == nil:
		return resource.Errorf(blueprint.CodeInvalid,
			"%s is a link to %s, which leaves the module, goes in a circle or leads nowhere.", whole, target).
			WithHint("Put the file itself there.")
	case errors.Is(err, fs.ErrNotExist):
		return resource.Errorf(blueprint.CodeInvalid, "There is no %s.", whole)
	}
	return resource.Errorf(blueprint.CodeInvalid, "%s cannot be read: %v.", whole, err)
}
