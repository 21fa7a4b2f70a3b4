package blueprint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rigger/rigger/internal/resource"
)

// Limits on one blueprint.
const (
	maxFiles = 500
	maxBytes = 8 << 20
)

// readFiles returns the manifest and the module's files, with text in one encoding whichever editor saved it.
func readFiles(fsys fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	room := int64(maxBytes)
	read := func(name string) error {
		file, err := fsys.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		content, err := io.ReadAll(io.LimitReader(file, room+1))
		if err != nil {
			return err
		}
		if room -= int64(len(content)); room < 0 || len(files) == maxFiles {
			return resource.Errorf(CodeInvalid, "A blueprint holds at most %d files and %d MiB; %s is past that.", maxFiles, maxBytes>>20, name)
		}
		if name == manifestFile || path.Ext(name) == ".tf" || utf8.Valid(content) && !bytes.Contains(content, []byte{0}) {
			content, err = plainText(content)
		}
		files[name] = content
		return err
	}

	err := read(manifestFile)
	if err == nil {
		err = fs.WalkDir(fsys, moduleDir, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case leftOut(name) && entry.IsDir():
				return fs.SkipDir
			case leftOut(name) || entry.IsDir():
				return nil
			}
			return read(name)
		})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, resource.Errorf(CodeInvalid, "The blueprint lacks a file (%v).", err).
			WithHint("A blueprint is a folder with %s and %s/*.tf.", manifestFile, moduleDir)
	}
	return files, err
}

// leftOut reports whether a path holds tests, or something that an editor or a local run of Terraform left behind.
func leftOut(name string) bool {
	base := path.Base(name)
	return name == moduleDir+"/tests" || strings.HasPrefix(base, ".") || strings.HasSuffix(base, "~") ||
		strings.HasSuffix(base, ".tftest.hcl") || strings.Contains(base, ".tfstate")
}

// plainText returns text as UTF-8 without a byte order mark, and with Unix line ends.
func plainText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, fmt.Errorf("decoding text: %w", err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}
