package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// A sandbox owns these names in its folder, and touches nothing else there.
const (
	markerFile = ".rigger-sandbox"
	configFile = "rigger.yaml"
	infoFile   = "sandbox.json"
	runFolder  = "run"
)

// folder is a sandbox's directory, locked against a second sandbox.
type folder struct {
	dir  string
	lock *os.File
}

// claimFolder locks dir and clears what an earlier sandbox left there.
func claimFolder(dir string) (_ *folder, err error) {
	if dir == "" {
		return nil, errors.New("the sandbox needs a folder: name one with --dir")
	}
	f := &folder{}
	f.dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	owned := []string{f.path(configFile), f.path(infoFile), f.path(runFolder)}
	for _, path := range owned {
		if exists(path) && !exists(f.path(markerFile)) {
			return nil, fmt.Errorf("%s was not made by a sandbox, which would replace it: choose another --dir", path)
		}
	}
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, err
	}
	f.lock, err = os.OpenFile(f.path(markerFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	defer closeOnError(&err, f.release)
	if err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, fmt.Errorf("another sandbox is running in %s: stop it, or choose another --dir (%w)", f.dir, err)
	}
	for _, path := range owned {
		if err := os.RemoveAll(path); err != nil {
			return nil, err
		}
	}
	return f, os.Mkdir(f.path(runFolder), 0o700)
}

func (f *folder) path(names ...string) string {
	return filepath.Join(append([]string{f.dir}, names...)...)
}

func (f *folder) release() {
	// A child between fork and exec shares the file, so closing it alone might leave the lock held.
	_ = syscall.Flock(int(f.lock.Fd()), syscall.LOCK_UN)
	_ = f.lock.Close()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
