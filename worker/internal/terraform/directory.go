package terraform

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/rigger/rigger/internal/confine"
)

// directory is the path of one workspace. Its worker holds a file lock on it, which the kernel drops if the worker
// dies; that is how other workers tell a live directory from an abandoned one.
type directory string

func (d directory) path(name string) string { return filepath.Join(string(d), name) }
func (d directory) module() string          { return d.path("module") }
func (d directory) label() string           { return d.path("label") }
func (d directory) blueprint() string       { return d.path("blueprint") }
func (d directory) home() string            { return d.path("home") }

// erroredState is where Terraform leaves a state that it could not upload, in the module's folder.
const erroredState = "errored.tfstate"

// sockets lies outside the directory, because the path of a socket is limited to about 100 bytes.
func (d directory) sockets() string {
	return filepath.Join(os.TempDir(), "rigger-"+filepath.Base(string(d)))
}

// group has every process that works for the directory. terraform-exec does not reveal its child's id.
func (d directory) group() confine.Group { return confine.Group(filepath.Base(string(d))) }

// Orphan is a state that Terraform could not upload and that no worker has stored since. It may hold the only record
// of an object.
type Orphan struct {
	// Label and Blueprint are those of the workspace's Options. Blueprint is empty if that did not say.
	Label, Blueprint string
	State            []byte
	Written          time.Time

	dir directory
}

// Discard deletes the orphan. Call it only once State is stored.
func (o Orphan) Discard() error {
	return os.RemoveAll(string(o.dir))
}

// Orphans clears away the workspaces of dead workers and returns the unstored states that they, or closed workspaces,
// left. Every call returns an orphan again until it is discarded.
func (e *Engine) Orphans() ([]Orphan, error) {
	e.restoreModes()
	unlock, err := lockDirectory(e.workDir, syscall.LOCK_EX)
	if err != nil {
		return nil, fmt.Errorf("looking for abandoned workspaces: %w", err)
	}
	defer unlock()
	entries, err := os.ReadDir(e.workDir)
	if err != nil {
		return nil, fmt.Errorf("looking for abandoned workspaces: %w", err)
	}
	var orphans []Orphan
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		orphan, err := directory(filepath.Join(e.workDir, entry.Name())).reclaim()
		switch {
		case errors.Is(err, syscall.EWOULDBLOCK), errors.Is(err, fs.ErrNotExist):
			// It is in use, or nothing of it remains.
		case errors.Is(err, errTooLarge):
			// No store would take it. It stays for an operator, and holds up no other.
		case err != nil:
			return nil, fmt.Errorf("clearing an abandoned workspace: %w", err)
		default:
			orphans = append(orphans, orphan)
		}
	}
	return orphans, nil
}

func (d directory) reclaim() (Orphan, error) {
	unlock, err := lockDirectory(string(d), syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil {
		return Orphan{}, err
	}
	defer unlock()
	d.group().Kill()
	if err := d.clear(); err != nil {
		return Orphan{}, err
	}
	info, err := d.stat(erroredState)
	if err != nil {
		return Orphan{}, err
	}
	label, labelErr := os.ReadFile(d.label())
	state, stateErr := d.read(erroredState)
	digest, _ := os.ReadFile(d.blueprint())
	orphan := Orphan{Label: string(label), Blueprint: string(digest), State: state, Written: info.ModTime(), dir: d}
	return orphan, errors.Join(labelErr, stateErr)
}

// newDirectory creates and locks a directory. The lock on the parent keeps Orphans from seeing it between the two.
func (e *Engine) newDirectory() (d directory, unlock func(), err error) {
	unlockParent, err := lockDirectory(e.workDir, syscall.LOCK_SH)
	if err != nil {
		return "", nil, err
	}
	defer unlockParent()
	d = directory(filepath.Join(e.workDir, rand.Text()[:16]))
	if err := os.Mkdir(string(d), 0o700); err != nil {
		return "", nil, err
	}
	unlock, err = lockDirectory(string(d), syscall.LOCK_EX)
	return d, unlock, err
}

// sign notes whose state the directory may leave behind.
func (d directory) sign(options Options) error {
	return errors.Join(os.WriteFile(d.label(), []byte(options.Label), 0o600),
		os.WriteFile(d.blueprint(), []byte(options.Blueprint), 0o600))
}

// clear deletes everything but an errored state and what says whose it is. Plans and variables can hold secrets, so
// they go in either case.
func (d directory) clear() error {
	err := errors.Join(sweep(d.sockets()), os.RemoveAll(d.sockets()),
		sweep(string(d), "label", "blueprint", "module", "module/"+erroredState))
	if _, absent := d.stat(erroredState); errors.Is(absent, fs.ErrNotExist) {
		return errors.Join(err, os.RemoveAll(string(d)))
	}
	return err
}

func lockDirectory(path string, how int) (unlock func(), err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() {
		// Closing alone would leave the lock with any child that is between fork and exec.
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
		_ = file.Close()
	}, nil
}
