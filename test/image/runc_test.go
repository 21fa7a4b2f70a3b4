package image

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/process"
)

type fields = map[string]any

// pod has one container. Its folder holds its volumes and is runc's bundle.
type pod struct {
	*namespace
	id, dir, address string
	spec             podSpec
	running          *process.Process
}

// start runs the container until the test ends.
func (p *pod) start() *pod {
	bundle, err := json.Marshal(p.bundle())
	require.NoError(p.t, err)
	require.NoError(p.t, os.WriteFile(filepath.Join(p.dir, "config.json"), bundle, 0o600))
	p.running, err = process.Start(p.runc("run", p.id))
	require.NoError(p.t, err)
	p.t.Cleanup(func() {
		// This fails only for a container that has ended already.
		_, _ = process.Output(context.Background(), p.runc("delete", "--force", p.id))
		p.running.Kill()
		if p.t.Failed() {
			p.t.Log(p.running.Err())
		}
	})
	return p
}

// awaitProbes returns once each of the container's probes has passed.
func (p *pod) awaitProbes(client *http.Client) *pod {
	c := p.spec.Containers[0]
	for _, probe := range []httpProbe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		url := strings.ToLower(probe.HTTPGet.Scheme) + "://" + p.address + probe.HTTPGet.Path
		require.NoError(p.t, p.running.Await(p.t.Context(), func(ctx context.Context) error {
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
			require.NoError(p.t, err)
			reply, err := client.Do(request)
			if err != nil {
				return err
			}
			defer reply.Body.Close()
			if reply.StatusCode != http.StatusOK {
				return fmt.Errorf("%s answers %s", url, reply.Status)
			}
			return nil
		}))
	}
	return p
}

// exec does as kubectl exec. The command must succeed.
func (p *pod) exec(command ...string) string {
	p.t.Helper()
	out, err := process.Output(p.t.Context(), p.runc(append([]string{"exec", p.id}, command...)...))
	require.NoError(p.t, err)
	return out
}

// stop requires that SIGTERM ends the container in good order.
func (p *pod) stop() {
	p.running.Stop(syscall.SIGTERM, time.Minute)
	require.Zero(p.t, p.running.ExitCode())
}

func (p *pod) runc(args ...string) process.Spec {
	program, err := exec.LookPath("runc")
	require.NoError(p.t, err, "make test-image installs it")
	return process.Spec{
		Path: program, Args: append([]string{"--root", filepath.Join(p.dir, "runc")}, args...), Dir: p.dir,
		Log: filepath.Join(p.dir, p.spec.Containers[0].Args[0]+".log"),
	}
}

// bundle returns the container in the terms of the OCI runtime specification.
func (p *pod) bundle() fields {
	c, user := p.spec.Containers[0], p.spec.SecurityContext
	require.Equal(p.t, []string{"ALL"}, c.SecurityContext.Capabilities.Drop)
	require.Equal(p.t, "RuntimeDefault", user.SeccompProfile.Type)
	require.Equal(p.t, p.image.Config.User, fmt.Sprintf("%d:%d", user.RunAsUser, user.RunAsGroup))
	return fields{
		"ociVersion": "1.0.2",
		"root":       fields{"path": p.image.rootfs, "readonly": c.SecurityContext.ReadOnlyRootFilesystem},
		"mounts":     p.mounts(),
		"process": fields{
			"args": slices.Concat(p.image.Config.Entrypoint, c.Args), "env": p.environment(), "cwd": p.image.Config.WorkingDir,
			"user":         fields{"uid": user.RunAsUser, "gid": user.RunAsGroup, "additionalGids": []int{user.FSGroup}},
			"capabilities": fields{}, "noNewPrivileges": !c.SecurityContext.AllowPrivilegeEscalation,
		},
		"linux": fields{
			"namespaces":  []fields{{"type": "pid"}, {"type": "ipc"}, {"type": "uts"}, {"type": "mount"}},
			"cgroupsPath": "/" + p.id,
			"resources":   fields{"memory": fields{"limit": p.memoryLimit()}},
			"seccomp":     p.defaultSeccomp(),
		},
	}
}

func (p *pod) mounts() []fields {
	mount := func(source, destination, kind string, options ...string) fields {
		return fields{"source": source, "destination": destination, "type": kind, "options": options}
	}
	mounts := []fields{
		mount("proc", "/proc", "proc"), mount("tmpfs", "/dev", "tmpfs", "mode=755"),
		mount("sysfs", "/sys", "sysfs", "ro"), mount("cgroup", "/sys/fs/cgroup", "cgroup", "ro"),
	}
	for _, m := range p.spec.Containers[0].VolumeMounts {
		access := "rw"
		if m.ReadOnly {
			access = "ro"
		}
		mounts = append(mounts, mount(filepath.Join(p.dir, m.Name), m.MountPath, "bind", "rbind", access))
	}
	if p.spec.ServiceAccountName != "" {
		mounts = append(mounts, mount(filepath.Join(p.dir, "service-account"), serviceAccountDir, "bind", "rbind", "ro"))
	}
	return mounts
}

func (p *pod) memoryLimit() int64 {
	var amount int64
	var unit string
	_, err := fmt.Sscanf(p.spec.Containers[0].Resources.Limits.Memory, "%d%s", &amount, &unit)
	require.NoError(p.t, err)
	return amount * map[string]int64{"Mi": 1 << 20, "Gi": 1 << 30}[unit]
}

// defaultSeccomp is the profile of CRI-O and Podman, as it applies here to a container without capabilities.
func (p *pod) defaultSeccomp() fields {
	type rule struct {
		Names    []string                        `json:"names"`
		Action   string                          `json:"action"`
		ErrnoRet *int                            `json:"errnoRet,omitempty"`
		Args     json.RawMessage                 `json:"args,omitempty"`
		Includes struct{ Arches, Caps []string } `json:"includes"`
	}
	var profile struct {
		DefaultAction   string
		DefaultErrnoRet int
		Syscalls        []rule
	}
	text, err := os.ReadFile("/usr/share/containers/seccomp.json")
	require.NoError(p.t, err, "it comes with buildah")
	require.NoError(p.t, json.Unmarshal(text, &profile))
	rules := slices.DeleteFunc(profile.Syscalls, func(r rule) bool {
		return len(r.Includes.Caps) > 0 || len(r.Includes.Arches) > 0 && !slices.Contains(r.Includes.Arches, runtime.GOARCH)
	})
	return fields{"defaultAction": profile.DefaultAction, "defaultErrnoRet": profile.DefaultErrnoRet, "syscalls": rules}
}
