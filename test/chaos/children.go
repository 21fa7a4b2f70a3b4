package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
)

// findChild returns the Terraform or the provider that descends from a worker and works with a key, or nil. Each phase
// of a run has a key of its own. It needs Linux's /proc.
func findChild(ctx context.Context, worker int, accessKeyID string, provider bool) *os.Process {
	child, env := childWith(worker, false, func(env map[string]string) bool { return keyOf(ctx, env) == accessKeyID })
	if child != nil && provider {
		const marker = "RIGGER_WORKSPACE"
		child, _ = childWith(worker, true, func(other map[string]string) bool { return other[marker] == env[marker] })
	}
	return child
}

// keyOf fetches the access key as a program with an environment would, or returns "".
func keyOf(ctx context.Context, env map[string]string) string {
	address := env["AWS_CONTAINER_CREDENTIALS_FULL_URI"]
	if address == "" {
		return ""
	}
	keys, _ := endpointcreds.New(address, func(o *endpointcreds.Options) {
		o.AuthorizationToken, o.Retryer = env["AWS_CONTAINER_AUTHORIZATION_TOKEN"], aws.NopRetryer{}
	}).Retrieve(ctx)
	return keys.AccessKeyID
}

func childWith(worker int, provider bool, suits func(env map[string]string) bool) (*os.Process, map[string]string) {
	if worker == 0 {
		return nil, nil
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !descends(pid, worker) {
			continue
		}
		// The handle is taken before the checks, so that it cannot stand for a later process with the same id.
		child, err := os.FindProcess(pid)
		if err != nil {
			continue
		}
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		env := map[string]string{}
		for variable := range strings.SplitSeq(string(text), "\x00") {
			name, value, _ := strings.Cut(variable, "=")
			env[name] = value
		}
		if strings.HasPrefix(filepath.Base(program), "terraform-provider") == provider && suits(env) {
			return child, env
		}
	}
	return nil, nil
}

func descends(pid, ancestor int) bool {
	for pid > 1 {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
		parent, _, _ := strings.Cut(rest, "\n")
		pid, _ = strconv.Atoi(parent)
		if pid == ancestor {
			return true
		}
	}
	return false
}
