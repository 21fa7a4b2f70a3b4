package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/confine"
	"github.com/rigger/rigger/internal/resource"
)

const maxOutput = 16 << 20 // Limit: bytes that one scan writes to each of its two outputs.

// ask runs a scanner once, in a folder of its own that is then removed, and ends all that it has started.
func ask(ctx context.Context, rules confine.Rules, scanner config.Scanner, plan []byte) (tally, error) {
	program, err := exec.LookPath(scanner.Command[0])
	if err != nil {
		return nil, fmt.Errorf("the worker has no program %s", scanner.Command[0])
	}
	dir, err := os.MkdirTemp("", "rigger-scan-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "plan.json")
	if err := os.WriteFile(path, plan, 0o600); err != nil {
		return nil, err
	}
	var args []string
	for _, arg := range scanner.Command[1:] {
		args = append(args, strings.ReplaceAll(arg, config.PlanPlaceholder, path))
	}

	rules.Read, rules.Write, rules.Group = append(slices.Clip(rules.Read), program), []string{dir}, confine.Group(dir)
	defer rules.Group.Kill()
	ctx, cancel := context.WithTimeout(ctx, scanner.Timeout)
	defer cancel()
	// With GOGC, Trivy spends a fifth less time on its start.
	env := map[string]string{"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": dir, "TMPDIR": dir, "GOGC": "400"}
	cmd := rules.Command(ctx, env, program, args...)
	out, complaint := &capped{}, &capped{}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(plan), out, complaint
	// A child that outlives it may hold its output open.
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("it did not end within %s", resource.FormatDuration(scanner.Timeout))
	case err != nil:
		return nil, fmt.Errorf("it failed (%w) %s", err, lastLine(complaint.kept))
	case out.over || complaint.over:
		return nil, fmt.Errorf("it wrote more than %d MiB", maxOutput>>20)
	}
	for _, sign := range scanner.FailsOn {
		if bytes.Contains(complaint.kept, []byte(sign)) {
			return nil, fmt.Errorf("it said %q", sign)
		}
	}
	return readSARIF(out.kept)
}

func lastLine(text []byte) string {
	text = bytes.TrimSpace(text)
	return oneLine(string(text[bytes.LastIndexByte(text, '\n')+1:]), maxMessage)
}

// capped keeps the start of what is written to it.
type capped struct {
	kept []byte
	over bool
}

func (c *capped) Write(data []byte) (int, error) {
	fits := min(len(data), maxOutput-len(c.kept))
	c.kept, c.over = append(c.kept, data[:fits]...), c.over || fits < len(data)
	return len(data), nil
}
