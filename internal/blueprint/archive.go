package blueprint

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// The formats of an archive. A blueprint has the second only if that makes a difference to its runs, so that the others
// keep their digests, and what is stored goes on doing what it did.
const (
	// In the first, every file is its owner's alone, and only four placeholders are filled.
	firstFormat  = 1
	secondFormat = 2
	// A stack has its own, which pins its members.
	stackFormat = 3
)

// archive is the stored form of a blueprint. Resources stay on their digest until they are destroyed, so every format
// ever written must stay readable, and its digest the same.
type archive struct {
	Format int `json:"format"`
	// Files is keyed by the path in the blueprint's folder.
	Files map[string][]byte `json:"files"`
	// Executable is sorted.
	Executable []string `json:"executable,omitempty"`
	// Pins holds the version of each of a stack's members by key, and Pinned those versions by digest.
	Pins   map[string]pin     `json:"pins,omitempty"`
	Pinned map[string]archive `json:"pinned,omitempty"`
}

// formatNeeded returns the format for a blueprint that has just been read.
func (b *Blueprint) formatNeeded() int {
	if b.IsStack() {
		return stackFormat
	}
	// The provider archive writes the mode of each file into what it packs.
	if len(b.Executable) > 0 || b.setup.Providers["archive"] != nil || b.usesLaterPlaceholders() {
		return secondFormat
	}
	return firstFormat
}

// Mode returns the permissions that a file of a Layout has in a run.
func (b *Blueprint) Mode(name string) fs.FileMode {
	_, own := b.Files[name]
	switch {
	case !own || b.format == firstFormat:
		return 0o600
	case slices.Contains(b.Executable, name):
		return 0o755
	}
	return 0o644
}

// ExecutableInFolder returns the paths of Executable as Folder has them.
func (b *Blueprint) ExecutableInFolder() (names []string) {
	for _, name := range b.Executable {
		names = append(names, ModuleDir+"/"+name)
	}
	return names
}

func (b *Blueprint) stored() archive {
	stored := archive{
		Format: b.format, Files: b.Folder(), Executable: b.ExecutableInFolder(), Pins: b.pins(), Pinned: map[string]archive{},
	}
	for digest, pinned := range b.pinned() {
		stored.Pinned[digest] = pinned.stored()
	}
	return stored
}

// Folder returns the manifest and the module, by their paths in the blueprint's folder.
func (b *Blueprint) Folder() map[string][]byte {
	files := map[string][]byte{ManifestFile: b.manifestText}
	for name, content := range b.Files {
		files[ModuleDir+"/"+name] = content
	}
	return files
}

// Archive returns the blueprint in the form that FromArchive reads.
func (b *Blueprint) Archive() []byte {
	data, _ := json.Marshal(b.stored()) // Bytes and strings always encode.
	return data
}

// FromArchive reads a stored blueprint. Its Digest is computed afresh, so a caller can compare it with the key that
// the archive was stored under.
func FromArchive(data []byte) (*Blueprint, error) {
	var stored archive
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("reading a stored blueprint: %w", err)
	}
	if stored.Format < firstFormat || stored.Format > stackFormat {
		return nil, fmt.Errorf("reading a stored blueprint: format %d needs a newer Rigger", stored.Format)
	}
	return assemble(stored, pinStored(stored), nil)
}

// digest hashes "PATH NUL LENGTH NUL CONTENT" for each file, in the order of the paths. A later format adds a NUL, with
// which no path starts, and then its number and the executable files. A stack adds "NUL KEY NUL DIGEST" for each
// member, in the order of the keys.
func (a archive) digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(a.Files)) {
		_, _ = fmt.Fprintf(hash, "%s\x00%d\x00%s", name, len(a.Files[name]), a.Files[name])
	}
	if a.Format != firstFormat {
		_, _ = fmt.Fprintf(hash, "\x00%d\x00%s", a.Format, strings.Join(a.Executable, "\x00"))
	}
	for _, key := range slices.Sorted(maps.Keys(a.Pins)) {
		_, _ = fmt.Fprintf(hash, "\x00%s\x00%s", key, a.Pins[key].Digest)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
