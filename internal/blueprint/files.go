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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rigger/rigger/internal/resource"
)

// Limits on one blueprint.
const (
	MaxFiles = 2000     // Limit: files in a blueprint. A repository may have twice as many.
	MaxBytes = 16 << 20 // Limit: bytes in a blueprint.
)

// Bundle gathers a blueprint's files within the limits. A module's files are kept byte for byte.
type Bundle struct {
	// Files is keyed by the path in the blueprint's folder, and Executable lists those that may be run.
	Files      map[string][]byte
	Executable []string
	// Find gives a stack its members' blueprints.
	Find Finder
	size int
}

// Add reads one file. It passes over those that are Unfit.
func (b *Bundle) Add(name string, file io.Reader, executable bool) error {
	switch {
	case !fs.ValidPath(name) || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '\\' }),
		name != ManifestFile && !strings.HasPrefix(name, ModuleDir+"/"):
		return resource.Errorf(CodeInvalid, "A blueprint cannot hold a file named %.200q.", name)
	case Unfit(name) || b.Files[name] != nil:
		return nil
	}
	content, err := io.ReadAll(io.LimitReader(file, int64(MaxBytes-b.size+1)))
	if err != nil {
		return err
	}
	b.size += len(content)
	if b.size > MaxBytes || len(b.Files) == MaxFiles {
		return resource.Errorf(CodeInvalid,
			"A blueprint holds at most %d files and %d MiB; %s is past that.", MaxFiles, MaxBytes>>20, name)
	}
	// Terraform reads no code in UTF-16, so its bytes mean nothing that could be lost.
	if name == ManifestFile || IsCode(name) && isUTF16(content) {
		content, err = plainText(content)
	}
	if b.Files == nil {
		b.Files = map[string][]byte{}
	}
	b.Files[name] = append([]byte{}, content...)
	if executable && name != ManifestFile {
		b.Executable = append(b.Executable, name)
	}
	return err
}

func isUTF16(content []byte) bool {
	return bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff"))
}

// Copy adds a file of fsys under a name.
func (b *Bundle) Copy(name string, fsys fs.FS, from string) error {
	file, err := fsys.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// As in git, the owner's bit decides.
	return b.Add(name, file, info.Mode()&0o100 != 0)
}

// readFolder returns the manifest and the module's files.
func readFolder(fsys fs.FS) (*Bundle, error) {
	bundle, mentions := &Bundle{}, map[string]*Mentions{}
	err := bundle.Copy(ManifestFile, fsys, ManifestFile)
	_, noModule := fs.Stat(fsys, ModuleDir)
	if err == nil && noModule != nil && DeclaresMembers(bundle.Files[ManifestFile]) {
		return bundle, nil
	}
	if err == nil {
		err = fs.WalkDir(fsys, ModuleDir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			// A link to a folder is not walked, and its own entry does not say what it leads to.
			info, err := fs.Stat(fsys, name)
			isFolder := err == nil && info.IsDir()
			switch leftOut := Unfit(name) || mentions[path.Dir(name)].Aside(entry.Name(), isFolder); {
			case name == rootLock && !isFolder:
			case leftOut && entry.IsDir():
				return fs.SkipDir
			case leftOut:
				return nil
			case entry.IsDir():
				mentions[name] = ReadMentions(fsys, name)
				return nil
			}
			return bundle.Copy(name, fsys, name)
		})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, resource.Errorf(CodeInvalid, "The blueprint lacks a file (%v).", err).
			WithHint("A blueprint is a folder with %s and %s/*.tf. One with a source must be published.",
				ManifestFile, ModuleDir)
	}
	return bundle, err
}

// readUpload holds files that anybody may have put together to what a folder could give.
func readUpload(files map[string][]byte, executable []string) (*Bundle, error) {
	bundle, runs := &Bundle{}, map[string]bool{}
	for _, name := range executable {
		if _, has := files[name]; !has {
			return nil, resource.Errorf(CodeInvalid, "%.200q is listed as executable, and is not among the files.", name)
		}
		runs[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := bundle.Add(name, bytes.NewReader(files[name]), runs[name]); err != nil {
			return nil, err
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if bundle.Files[dir] != nil {
				return nil, resource.Errorf(CodeInvalid, "%.200q is both a file and a folder.", dir)
			}
		}
	}
	return bundle, nil
}

// plainText returns text as UTF-8 without a byte order mark, and with Unix line ends.
func plainText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, fmt.Errorf("decoding text: %w", err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}
