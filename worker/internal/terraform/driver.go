package terraform

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/rigger/rigger/internal/confine"
)

// maxIdleDrivers is as many runs as a worker takes at once.
const maxIdleDrivers = 64

// driver runs commands in one workspace after another. terraform-exec is bound to one path, and starts the program to
// ask its version whenever it is made anew, which is a tenth of a run's work. So that path is a link.
type driver struct {
	*tfexec.Terraform
	link string
}

// driverFor returns a driver that works in a directory until it is parked.
func (e *Engine) driverFor(dir string) (d *driver, err error) {
	select {
	case d = <-e.drivers:
		return d, os.Symlink(dir, d.link)
	default:
		d = &driver{link: filepath.Join(e.linkDir, rand.Text())}
	}
	if err := os.Symlink(dir, d.link); err != nil {
		return nil, err
	}
	d.Terraform, err = tfexec.NewTerraform(d.link, confine.Launcher(e.program))
	if err != nil {
		return nil, err
	}
	return d, d.SetWaitDelay(interruptGrace)
}

// park has a driver forget its run, and keeps it for another.
func (e *Engine) park(d *driver) {
	d.SetStdout(io.Discard)
	if errors.Join(d.SetEnv(map[string]string{}), os.Remove(d.link)) != nil {
		return
	}
	select {
	case e.drivers <- d:
	default:
	}
}

// dropDeadLinks removes those that dead workers left. A link in use never outlives its directory.
func (e *Engine) dropDeadLinks() {
	entries, _ := os.ReadDir(e.linkDir)
	for _, entry := range entries {
		link := filepath.Join(e.linkDir, entry.Name())
		dir, err := os.Readlink(link)
		if _, gone := os.Stat(dir); err == nil && errors.Is(gone, fs.ErrNotExist) {
			// A live worker may have moved on to another directory meanwhile.
			if now, _ := os.Readlink(link); now == dir {
				_ = os.Remove(link)
			}
		}
	}
}
