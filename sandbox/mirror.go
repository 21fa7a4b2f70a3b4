package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
)

// mirror makes everything in from that matches a pattern readable by all in to.
func mirror(from, to string, patterns []string) error {
	source := os.DirFS(from)
	place := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return mirrorFile(filepath.Join(from, name), filepath.Join(to, name))
	}
	for _, pattern := range patterns {
		matches, err := fs.Glob(source, pattern)
		if err != nil {
			return err
		}
		for _, match := range matches {
			if err := fs.WalkDir(source, match, place); err != nil {
				return err
			}
		}
	}
	// The umask may have closed the new folders.
	return filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}

func mirrorFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if info.Mode()&0o004 != 0 && os.Link(from, to) == nil {
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return writeProgram(to, content)
}

// relocate rewrites the folder that is built into a mirrored program, as conda did when it installed the original.
// conda leaves enough zero bytes after each such string for a longer path.
func relocate(program string, from, to Tools) error {
	prefix, err := filepath.EvalSymlinks(string(from))
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from.Bin(program))
	if err != nil {
		return err
	}
	for _, span := range regexp.MustCompile(regexp.QuoteMeta(prefix)+`[^\x00]*\x00+`).FindAllIndex(content, -1) {
		room := content[span[0]:span[1]]
		moved := bytes.ReplaceAll(bytes.TrimRight(room, "\x00"), []byte(prefix), []byte(to))
		if len(moved) >= len(room) {
			return fmt.Errorf("%s cannot move to %s: set TMPDIR to a shorter path", program, to)
		}
		clear(room)
		copy(room, moved)
	}
	// The mirrored file may be a link to the original.
	if err := os.Remove(to.Bin(program)); err != nil {
		return err
	}
	return writeProgram(to.Bin(program), content)
}

func writeProgram(path string, content []byte) error {
	// A child forked meanwhile would hold the file open for writing, which stops it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return errors.Join(os.WriteFile(path, content, 0o700), os.Chmod(path, 0o755))
}
