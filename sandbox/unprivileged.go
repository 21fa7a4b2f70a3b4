package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/rigger/rigger/sandbox/process"
)

// berth is where a server that refuses to run as root finds its programs and keeps its data.
type berth struct {
	tools   Tools
	home    string
	user    *syscall.Credential
	release func()
}

// newBerth uses tools and home as they are for an ordinary user. For root it switches to nobody, who often cannot
// reach either: the data then goes to a temporary folder, with the parts of tools that match needs if necessary.
func newBerth(tools Tools, home string, needs ...string) (_ *berth, err error) {
	if os.Geteuid() != 0 {
		return &berth{tools: tools, home: home, release: func() {}}, os.MkdirAll(home, 0o700)
	}
	nobody, err := lookUpNobody()
	if err != nil {
		return nil, err
	}
	parent := os.TempDir()
	if !openToAll(parent) {
		parent = "/tmp"
	}
	dir, remove, err := process.TempDir(parent)
	if err != nil {
		return nil, err
	}
	b := &berth{tools: tools, home: filepath.Join(dir, "home"), user: nobody, release: remove}
	err = errors.Join(os.Chmod(dir, 0o711), os.Mkdir(b.home, 0o700), b.own(b.home))
	if err == nil && !openToAll(tools.Bin("")) {
		b.tools = Tools(filepath.Join(dir, "tools"))
		err = mirror(string(tools), string(b.tools), needs)
	}
	if err != nil {
		remove()
		return nil, fmt.Errorf("preparing a folder for the user nobody: %w", err)
	}
	return b, nil
}

func lookUpNobody() (*syscall.Credential, error) {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL and Gitea refuse to run as root: %w", err)
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func (b *berth) own(path string) error {
	if b.user == nil {
		return nil
	}
	return os.Chown(path, int(b.user.Uid), int(b.user.Gid))
}

func (b *berth) writeFile(name, text string) error {
	path := filepath.Join(b.home, name)
	return errors.Join(os.WriteFile(path, []byte(text), 0o600), b.own(path))
}

func (b *berth) spec(program string, args ...string) process.Spec {
	// Git has the folder it was installed in built in, which may be the one out of reach.
	env := b.tools.Env(b.home,
		"GIT_EXEC_PATH="+filepath.Join(string(b.tools), "libexec", "git-core"), "GIT_TEMPLATE_DIR=", "GIT_ATTR_NOSYSTEM=1")
	return process.Spec{Path: b.tools.Bin(program), Args: args, Dir: b.home, Env: env, User: b.user}
}

func openToAll(dir string) bool {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
		if dir == filepath.Dir(dir) {
			return true
		}
	}
}
