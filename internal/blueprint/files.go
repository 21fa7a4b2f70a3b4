package blueprint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rigger/rigger/internal/resource"
)

// Limits on one blueprint.
const (
	MaxFiles = 2000
	MaxBytes = 16 << 20
)

// Bundle gathers a blueprint's files within the limits, with text in one encoding whichever editor saved it.
type Bundle struct {
	// Files is keyed by the path in the blueprint's folder.
	Files map[string][]byte
	size  int
}

// Add reads one file. It passes over those that no run needs.
func (b *Bundle) Add(name string, file io.Reader) error {
	switch {
	case !fs.ValidPath(name) || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '\\' }),
		name != ManifestFile && !strings.HasPrefix(name, ModuleDir+"/"):
		return resource.Errorf(CodeInvalid, "A blueprint cannot hold a file named %.200q.", name)
	case LeftOut(name) || b.Files[name] != nil:
		return nil
	}
	content, err := io.ReadAll(io.LimitReader(file, int64(MaxBytes-b.size+1)))
	if err != nil {
		return err
	}
	if b.size += len(content); b.size > MaxBytes || len(b.Files) == MaxFiles {
		return resource.Errorf(CodeInvalid, "A blueprint holds at most %d files and %d MiB; %s is past that.", MaxFiles, MaxBytes>>20, name)
	}
	if name == ManifestFile || path.Ext(name) == ".tf" || utf8.Valid(content) && !bytes.Contains(content, []byte{0}) {
		content, err = plainText(content)
	}
	if b.Files == nil {
		b.Files = map[string][]byte{}
	}
	b.Files[name] = append([]byte{}, content...)
	return err
}

// Copy adds a file of fsys under a name.
func (b *Bundle) Copy(name string, fsys fs.FS, from string) error {
	file, err := fsys.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return b.Add(name, file)
}

// readFolder returns the manifest and the module's files.
func readFolder(fsys fs.FS) (map[string][]byte, error) {
	var bundle Bundle
	err := bundle.Copy(ManifestFile, fsys, ManifestFile)
	if err == nil {
		err = fs.WalkDir(fsys, ModuleDir, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && LeftOut(name):
				return fs.SkipDir
			case entry.IsDir() || LeftOut(name):
				return nil
			}
			return bundle.Copy(name, fsys, name)
		})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, resource.Errorf(CodeInvalid, "The blueprint lacks a file (%v).", err).
			WithHint("A blueprint is a folder with %s and %s/*.tf. One with a source must be published.", ManifestFile, ModuleDir)
	}
	return bundle.Files, err
}

// readUpload holds files that anybody may have put together to what a folder could give.
func readUpload(files map[string][]byte) (map[string][]byte, error) {
	var bundle Bundle
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := bundle.Add(name, bytes.NewReader(files[name])); err != nil {
			return nil, err
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if bundle.Files[dir] != nil {
				return nil, resource.Errorf(CodeInvalid, "%.200q is both a file and a folder.", dir)
			}
		}
	}
	return bundle.Files, nil
}

// LeftOut reports whether a path holds tests, or something that an editor or a local run of Terraform left behind.
func LeftOut(name string) bool {
	return strings.HasPrefix(name+"/", ModuleDir+"/tests/") || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || strings.HasSuffix(part, "~") || strings.HasSuffix(part, ".tftest.hcl") || strings.Contains(part, ".tfstate")
	})
}

// plainText returns text as UTF-8 without a byte order mark, and with Unix line ends.
func plainText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, fmt.Errorf("decoding text: %w", err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}
