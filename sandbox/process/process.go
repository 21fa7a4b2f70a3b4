// Package process runs the sandbox's child processes, none of which outlives its parent.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	readyTimeout = 4 * time.Minute
	pollInterval = 50 * time.Millisecond
	tailBytes    = 4000
)

// Spec describes a child.
type Spec struct {
	Path string
	Args []string
	Dir  string
	// Env is the whole environment, beside the settings that keep a child off the network.
	Env []string
	// Log is the file that output is appended to.
	Log string
	// User, if set, replaces the parent's.
	User *syscall.Credential
}

// Process is a started child, which leads a process group of its own.
type Process struct {
	// Log is the file that holds its output.
	Log string

	cmd  *exec.Cmd
	done chan struct{}
}

func (s Spec) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Path, s.Args...)
	cmd.Dir = s.Dir
	cmd.Env = append([]string{"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1"}, s.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: s.User}
	dieWithParent(cmd.SysProcAttr)
	return cmd
}

// Output runs a child to its end and returns what it printed. It ignores Log.
func Output(ctx context.Context, s Spec) (string, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := s.command(ctx)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("running %s: %w\n%s", filepath.Base(s.Path), err, tail(string(out)+stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

// Start starts a child and leaves it running.
func Start(s Spec) (*Process, error) {
	log, err := os.OpenFile(s.Log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &Process{Log: s.Log, cmd: s.command(context.Background()), done: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log

	started := make(chan error)
	go func() {
		// Linux ties a child to the thread that started it, so that thread must last as long as the child.
		runtime.LockOSThread()
		defer close(p.done)
		err := p.cmd.Start()
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // Err reports the outcome.
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting %s: %w", filepath.Base(s.Path), err)
	}
	return p, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Signal sends sig to the process alone.
func (p *Process) Signal(sig os.Signal) error { return p.cmd.Process.Signal(sig) }

// ExitCode waits for the end and returns the exit code, or -1 after a signal.
func (p *Process) ExitCode() int {
	<-p.done
	return p.cmd.ProcessState.ExitCode()
}

// Err waits for the end and describes it, with the last of the log.
func (p *Process) Err() error {
	<-p.done
	return p.explain(fmt.Errorf("ended: %s", p.cmd.ProcessState))
}

// Kill ends the process and its group at once, and waits.
func (p *Process) Kill() {
	select {
	case <-p.done:
	default:
		_ = syscall.Kill(-p.PID(), syscall.SIGKILL) // It can only fail because the group has just ended.
		<-p.done
	}
}

// Stop sends sig, thaws the process if it is frozen, and kills it if it is still there after grace.
func (p *Process) Stop(sig os.Signal, grace time.Duration) {
	if errors.Join(p.Signal(sig), p.Signal(syscall.SIGCONT)) == nil {
		select {
		case <-p.done:
		case <-time.After(grace):
		}
	}
	p.Kill()
}

// Await polls ready until it succeeds. It gives up at once if the process ends.
func (p *Process) Await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.done:
			return p.Err()
		case <-ctx.Done():
			return p.explain(fmt.Errorf("is not ready: %w: %w", ctx.Err(), err))
		case <-time.After(pollInterval):
		}
	}
}

func (p *Process) explain(cause error) error {
	log, _ := os.ReadFile(p.Log) // The cause stands without it.
	return fmt.Errorf("%s %w; %s ends:\n%s",
		strings.TrimSuffix(filepath.Base(p.Log), ".log"), cause, p.Log, tail(string(log)))
}

func tail(text string) string {
	return strings.TrimSpace(text[max(0, len(text)-tailBytes):])
}
