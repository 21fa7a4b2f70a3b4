package provider

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// UnpackedDir holds the programs that Unpack returns.
func (c *Cache) UnpackedDir() string { return filepath.Join(c.dir, "unpacked") }

// Unpack returns the program in one of the mirror's archives. The engine's own copy lies where a run can change it,
// and what a program says of itself is cached for all runs.
func (c *Cache) Unpack(ctx context.Context, archive string) (program string, _ error) {
	info, err := os.Stat(archive)
	if err != nil {
		return "", err
	}
	key := c.path("archive", archive, info.Size(), info.ModTime().UnixNano())
	unlock, err := lock(ctx, key+".lock")
	if err != nil {
		return "", fmt.Errorf("locking the provider cache: %w", err)
	}
	defer unlock()
	dir := filepath.Join(c.UnpackedDir(), filepath.Base(key))
	if programIn(dir) == "" {
		if err := extract(archive, dir); err != nil {
			return "", fmt.Errorf("unpacking %s: %w", archive, err)
		}
	}
	return programIn(dir), nil
}

// programIn returns the first, as the engines do, or "".
func programIn(dir string) string {
	names, _ := fs.Glob(os.DirFS(dir), "terraform-provider-*") // The pattern is well formed.
	if len(names) == 0 {
		return ""
	}
	return filepath.Join(dir, names[0])
}

// extract works beside dir and renames, so that nobody finds half a program.
func extract(archive, dir string) error {
	files, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer func() { _ = files.Close() }()
	staging := dir + ".new"
	if err := errors.Join(os.RemoveAll(dir), os.RemoveAll(staging), os.CopyFS(staging, files)); err != nil {
		return err
	}
	program := programIn(staging)
	if program == "" {
		return errors.New("it holds no provider")
	}
	if err := os.Chmod(program, 0o700); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}
