package process

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// The pause lets servers that died with the parent stop writing.
const janitorScript = `read -r _; rm -rf "$0" || { sleep 2; rm -rf "$0"; }`

// TempDir makes a directory in parent that is removed when remove is called or this process ends, however it ends.
// The caller must keep hold of remove for as long as it needs the directory.
func TempDir(parent string) (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp(parent, "rigger-")
	if err != nil {
		return "", nil, err
	}
	janitor := exec.Command("/bin/sh", "-c", janitorScript, dir)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := janitor.StdinPipe()
	if err == nil {
		err = janitor.Start()
	}
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	return dir, func() {
		_ = lifeline.Close()
		_ = janitor.Wait()
	}, nil
}
