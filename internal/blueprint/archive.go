package blueprint

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

const archiveFormat = 1

// archive is the stored form of a blueprint. Resources stay on their digest until they are destroyed, so every format
// ever written must stay readable, and its digest the same.
type archive struct {
	Format int `json:"format"`
	// Files is keyed by the path in the blueprint's folder.
	Files map[string][]byte `json:"files"`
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
	data, _ := json.Marshal(archive{Format: archiveFormat, Files: b.Folder()}) // Bytes and strings always encode.
	return data
}

// FromArchive reads a stored blueprint. Its Digest is computed afresh, so a caller can compare it with the key that
// the archive was stored under.
func FromArchive(data []byte) (*Blueprint, error) {
	var stored archive
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("reading a stored blueprint: %w", err)
	}
	if stored.Format != archiveFormat {
		return nil, fmt.Errorf("reading a stored blueprint: format %d needs a newer Rigger", stored.Format)
	}
	return assemble(stored.Files, nil)
}

// digest hashes "PATH NUL LENGTH NUL CONTENT" for each file, in the order of the paths.
func digest(files map[string][]byte) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = fmt.Fprintf(hash, "%s\x00%d\x00%s", name, len(files[name]), files[name])
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
