package terraform

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/rigger/rigger/worker/internal/tfstate"
)

// A run can put anything into its module's folder, while the worker is not confined. So the worker touches that folder
// only through this file, which follows no link out of it and waits on no pipe.

// inModule gives fn the module's folder.
func (d directory) inModule(fn func(*os.Root) error) error {
	root, err := os.OpenRoot(d.module())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fn(root)
}

// stat describes a plain file in the module's folder. Anything else counts as absent.
func (d directory) stat(name string) (info fs.FileInfo, err error) {
	err = d.inModule(func(root *os.Root) error {
		info, err = root.Lstat(name)
		return err
	})
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file: %w", name, fs.ErrNotExist)
	}
	return info, err
}

// read returns a plain file in the module's folder. None that the worker needs is larger than a state.
func (d directory) read(name string) (content []byte, err error) {
	if _, err := d.stat(name); err != nil {
		return nil, err
	}
	err = d.inModule(func(root *os.Root) error {
		_ = root.Chmod(name, 0o600) // The run may have closed it. If this fails, so does the open.
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		// It may have been swapped since. A pipe has no size.
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if info.Size() > tfstate.MaxSize {
			return fmt.Errorf("%s: %w", name, errTooLarge)
		}
		content = make([]byte, info.Size())
		_, err = io.ReadFull(file, content)
		return err
	})
	return content, err
}

var errTooLarge = errors.New("the file is larger than a state may be")

// write makes a new file in the module's folder, in place of whatever has its name.
func (d directory) write(name string, content []byte) error {
	return d.inModule(func(root *os.Root) error {
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
			return err
		}
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(content)
		return errors.Join(err, file.Close())
	})
}

// remove deletes whatever has a name in the module's folder.
func (d directory) remove(name string) error {
	return d.inModule(func(root *os.Root) error { return root.RemoveAll(name) })
}

// sweep empties a folder, except for some paths in it. It opens the folders that a run has closed to its own user.
func sweep(dir string, keep ...string) error {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return sweepRoot(root, "", keep)
}

func sweepRoot(root *os.Root, at string, keep []string) error {
	entries, err := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		name := path.Join(at, entry.Name())
		if entry.IsDir() {
			err = errors.Join(err, sweepFolder(root, name, keep))
		}
		if !slices.Contains(keep, name) {
			err = errors.Join(err, root.RemoveAll(entry.Name()))
		}
	}
	return err
}

func sweepFolder(parent *os.Root, name string, keep []string) error {
	if err := parent.Chmod(path.Base(name), 0o700); err != nil {
		return err
	}
	// With a last step of its own, the open fails on a pipe that has taken the folder's place, and does not wait.
	root, err := parent.OpenRoot(path.Base(name) + "/.")
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return sweepRoot(root, name, keep)
}
