package terraform

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigger/rigger/sandbox"
)

// launchers stands in for the tools folder, with a script that becomes the real engine or provider in place of each.
// Most of what the plain way costs is hashing the provider's gigabyte and collecting the garbage of its schema. A
// script is quickly hashed, and can turn the collector off.
var launchers sandbox.Tools

func writeLaunchers(dir string) (sandbox.Tools, error) {
	tools, err := sandbox.FindTools("")
	if err != nil {
		return "", err
	}
	programs, err := filepath.Glob(filepath.Join(tools.Plugins(), "*", "hashicorp", "*", "*", "*", "terraform-provider-*"))
	for _, program := range append(programs, tools.Bin("terraform"), tools.Bin("tofu")) {
		path := filepath.Join(dir, strings.TrimPrefix(program, string(tools)))
		script := fmt.Appendf(nil, "#!/bin/sh\nGOGC=off GOMEMLIMIT=1GiB exec %q \"$@\"\n", program)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, script, 0o700))
	}
	return sandbox.Tools(dir), err
}
