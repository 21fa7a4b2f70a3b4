package confine

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/rigger/rigger/internal/confine/launcher"
)

// dialVariable makes the test's program connect to a unix socket, which a shell cannot.
const dialVariable = "RIGGER_TEST_DIAL"

func TestMain(m *testing.M) {
	if socket := os.Getenv(dialVariable); socket != "" {
		_, err := net.Dial("unix", socket)
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// tree makes a folder with files that each hold their own name.
func tree(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(name), 0o600))
	}
	return dir
}

// shell runs a script in a folder, under one version of Landlock.
func shell(t *testing.T, rules Rules, abi int, dir, script string) (string, error) {
	encoded, err := json.Marshal(launcher.Order{Program: "/bin/sh", Read: rules.readable(), Write: rules.Write, ABI: abi})
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), Launcher("/bin/sh"), "-c", script)
	cmd.Dir, cmd.Env = dir, []string{launcher.Variable + "=" + string(encoded), "PATH=/usr/bin:/bin"}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestEachVersionOfLandlockRefusesWhatItCan(t *testing.T) {
	require.NotEqual(t, None, Status().Level, "the tests need Landlock")
	self, err := os.Executable()
	require.NoError(t, err)
	sibling := Rules{}.Command(t.Context(), map[string]string{"TOKEN": "secret"}, "/bin/sleep", "600")
	require.NoError(t, sibling.Start())
	t.Cleanup(func() { _ = sibling.Wait() })
	pid := strconv.Itoa(sibling.Process.Pid)

	dir := tree(t, "own/a", "shared/b", "other/c", "other/d")
	abstract := "@" + rand.Text()
	t.Chdir(dir) // The whole path may be too long for a socket.
	for _, socket := range []string{"own/socket", "other/socket", abstract} {
		listener, err := net.Listen("unix", socket)
		require.NoError(t, err)
		defer func() { _ = listener.Close() }()
	}
	dial := func(socket string) string { return dialVariable + "=" + socket + " " + self }
	rules := Rules{Read: []string{dir + "/shared", self, dir + "/absent"}, Write: []string{dir + "/own"}}

	const never = 1000
	refusedSince := map[string]int{
		"cat own/a shared/b /etc/passwd >/dev/null && mkdir own/x && echo >own/x/y && rm -r own/x": never,
		"sleep 600 & kill $!": never,
		dial("own/socket"):    never,

		"cat other/c": launcher.ABIFiles,
		"ls other":    launcher.ABIFiles,
		"ls /etc":     launcher.ABIFiles,
		"ls /tmp":     launcher.ABIFiles,
		"ln -sf ../other/c own/link && cat own/link": launcher.ABIFiles,
		"ln other/c own/hard":                        launcher.ABIFiles,
		"mv other/c own":                             launcher.ABIFiles,
		"echo >>shared/b":                            launcher.ABIFiles,
		"touch shared/new":                           launcher.ABIFiles,
		"cat /proc/$PPID/environ":                    launcher.ABIFiles,
		"cat /proc/" + pid + "/environ":              launcher.ABIFiles,
		"cat /proc/" + pid + "/cmdline":              launcher.ABIFiles,
		"readlink /proc/" + pid + "/cwd":             launcher.ABIFiles,
		"readlink /proc/" + pid + "/fd/0":            launcher.ABIFiles,
		": </proc/" + pid + "/mem":                   launcher.ABIFiles,
		`perl -e 'truncate("other/d", 0) or exit 1'`: launcher.ABITruncate,
		"kill -0 " + pid:                             launcher.ABIScopes,
		"kill -0 $PPID":                              launcher.ABIScopes,
		dial(abstract):                               launcher.ABIScopes,
		dial("other/socket"):                         launcher.ABISockets,
	}
	for _, abi := range []int{launcher.ABIFiles, launcher.ABITruncate, launcher.ABIScopes, launcher.ABISockets} {
		abi = min(abi, kernelABI())
		for script, since := range refusedSince {
			out, err := shell(t, rules, abi, dir, script)
			require.Equal(t, abi >= since, err != nil, "ABI %d: %s: %s", abi, script, out)
		}
	}
}

func TestWhatIsHiddenStaysSoWithinWhatMayBeRead(t *testing.T) {
	dir := tree(t, "mirror/provider", "mirror/etc/ca.pem", "mirror/etc/v1/rigger.yaml", "work/mine/a", "work/theirs/b")
	require.NoError(t, os.Symlink("v1/rigger.yaml", dir+"/mirror/etc/rigger.yaml"))
	require.NoError(t, os.Symlink("etc", dir+"/mirror/alias"))
	rules := Rules{
		Read:   []string{"/", dir, dir + "/mirror/etc/rigger.yaml", dir + "/work/mine"},
		Hidden: []string{dir + "/mirror/alias/rigger.yaml", dir + "/work"},
	}
	for name, readable := range map[string]bool{
		"mirror/provider": true, "mirror/alias/ca.pem": true, "work/mine/a": true,
		"mirror/etc/rigger.yaml": false, "mirror/alias/v1/rigger.yaml": false, "work/theirs/b": false,
		"/proc/self/environ": false,
	} {
		out, err := shell(t, rules, kernelABI(), dir, "cat "+name)
		require.Equal(t, readable, err == nil, "%s: %s", name, out)
	}
	require.ElementsMatch(t, []string{dir + "/work/mine/a"},
		without([]string{dir + "/work/mine"}, []string{dir + "/work/mine/written/later"}))
}

func TestEvenWithoutLandlockAProgramInheritsNothing(t *testing.T) {
	t.Setenv("TOKEN", "secret")
	dir := tree(t, "token")
	leaked, err := unix.Open(dir+"/token", unix.O_RDONLY, 0)
	require.NoError(t, err)
	defer func() { _ = unix.Close(leaked) }()
	require.NoError(t, Shield())

	out, err := shell(t, Rules{}, 0, dir, "env; ls -l /proc/$$/fd; cat /proc/$$/status; cat /proc/$PPID/environ")
	require.Error(t, err)
	require.Contains(t, out, "environ: Permission denied")
	require.Regexp(t, `CapPrm:\s+0+\n`, out)
	require.Regexp(t, `NoNewPrivs:\s+1\n`, out)
	require.NotContains(t, out, dir+"/token")
	require.NotContains(t, out, "TOKEN")
	require.NotContains(t, out, launcher.Variable)
}

func TestAProgramThatCannotBeRunSaysWhy(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"$1 $GREETED\""), 0o700))
	env := map[string]string{"GREETED": "world"}
	out, err := Rules{Read: []string{program}}.Command(t.Context(), env, program, "hello").CombinedOutput()
	require.NoError(t, err)
	require.Equal(t, "hello world\n", string(out))

	out, err = Rules{}.Command(t.Context(), env, program).CombinedOutput()
	require.Error(t, err)
	require.Equal(t, "Error: running "+program+": permission denied\n", string(out))
}

func TestAnOlderKernelSaysWhatItLacks(t *testing.T) {
	for abi, want := range map[int]string{
		0: "none.*not confined", 2: "partial.*socket.*signal.*empty", 5: `partial.*socket.*other runs\.$`,
		8: `partial.*it learns\.$`, 9: `full.*own folders\.$`,
	} {
		require.Regexp(t, want, fmt.Sprint(extentOf(abi).Level, extentOf(abi)))
	}
}

func TestNoProcessLeavesItsGroup(t *testing.T) {
	ours, theirs := Group(rand.Text()), Group(rand.Text())
	defer ours.Kill()
	defer theirs.Kill()
	require.NoError(t, Rules{Group: theirs}.Command(t.Context(), nil, "/bin/sh", "-c", "sleep 60 &").Run())
	cmd := Rules{Group: ours}.Command(t.Context(), nil, "/bin/bash", "-c",
		`ulimit -n 100 && ulimit -x && ! ulimit -x 5 && cd / && { setsid env -i /bin/sleep 60 & }`)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	state, err := cmd.Process.Wait() // Unlike the command's own Wait, this leaves the pipe open.
	require.NoError(t, err)
	require.True(t, state.Success())
	require.Len(t, ours.Processes(), 1)

	ours.Kill()
	require.NoError(t, out.(*os.File).SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.ReadAll(out)
	require.NoError(t, err, "the last holder of the pipe has ended")
	require.Len(t, theirs.Processes(), 1)
	require.Empty(t, Group("").Processes())
}
