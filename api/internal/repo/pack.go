package repo

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
)

// Rigger knows no addresses, and this one cannot be claimed by an account on the forge.
const commitEmail = "noreply@rigger.invalid"

// pack returns the commit's hash and a packfile of what the forge lacks. Unchanged files appear by hash alone.
func (c change) pack() (plumbing.Hash, *bytes.Buffer, error) {
	objects := memory.NewStorage()
	content := maps.Clone(c.base)
	for _, name := range c.base.outdated(c.files) {
		blob := &plumbing.MemoryObject{}
		blob.SetType(plumbing.BlobObject)
		_, _ = blob.Write(c.files[name])
		hash, err := objects.SetEncodedObject(blob)
		if err != nil {
			return plumbing.ZeroHash, nil, err
		}
		content.put(name, entry{mode: modeOf(name, c.executable), hash: hash})
	}
	root, err := storeTree(objects, content)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	now := time.Now().UTC()
	commit := &object.Commit{
		Author:    object.Signature{Name: authorName(c.author), Email: commitEmail, When: now},
		Committer: object.Signature{Name: "Rigger", Email: commitEmail, When: now},
		Message:   strings.TrimSpace(strings.ReplaceAll(c.message, "\x00", "")) + "\n",
		TreeHash:  root,
	}
	if !c.parent.IsZero() {
		commit.ParentHashes = []plumbing.Hash{c.parent}
	}
	hash, err := store(objects, commit)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	var pack bytes.Buffer
	_, err = packfile.NewEncoder(&pack, objects, false).Encode(slices.Collect(maps.Keys(objects.Objects)), 0)
	return hash, &pack, err
}

// put adds a file, in place of a folder of its name or a file that is named like one of its folders.
func (t tree) put(name string, file entry) {
	maps.DeleteFunc(t, func(other string, _ entry) bool { return strings.HasPrefix(other, name+"/") })
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		delete(t, dir)
	}
	t[name] = file
}

func storeTree(objects *memory.Storage, content tree) (plumbing.Hash, error) {
	var entries []object.TreeEntry
	folders := map[string]tree{}
	for name, file := range content {
		folder, rest, nested := strings.Cut(name, "/")
		if !nested {
			entries = append(entries, object.TreeEntry{Name: name, Mode: file.mode, Hash: file.hash})
			continue
		}
		if folders[folder] == nil {
			folders[folder] = tree{}
		}
		folders[folder][rest] = file
	}
	for name, folder := range folders {
		hash, err := storeTree(objects, folder)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		entries = append(entries, object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: hash})
	}
	sort.Sort(object.TreeEntrySorter(entries))
	return store(objects, &object.Tree{Entries: entries})
}

func store(objects *memory.Storage, obj object.Object) (plumbing.Hash, error) {
	encoded := objects.NewEncodedObject()
	if err := obj.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return objects.SetEncodedObject(encoded)
}

// authorName drops the characters that would end the name early in a commit's header.
func authorName(author string) string {
	return cmp.Or(oneLine(strings.NewReplacer("<", "", ">", "").Replace(author)), "Rigger")
}
