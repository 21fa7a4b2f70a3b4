// Package provider runs a Terraform provider on Terraform's behalf, behind a gRPC pass-through that offers only the
// schemas in use. A process reads its credentials from its own environment, so it serves one run and one set of keys.
package provider

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hashicorp/go-version"
)

// Find returns the program of the newest release in an unpacked filesystem mirror that meets every constraint, which
// is the one Terraform would choose. The source is in full: HOST/NAMESPACE/TYPE.
func Find(mirror, source string, constraints []string) (string, error) {
	wanted, err := version.NewConstraint(strings.Join(append([]string{">= 0"}, constraints...), ","))
	if err != nil {
		return "", fmt.Errorf("reading the version constraints of %s: %w", source, err)
	}
	base := filepath.Join(mirror, filepath.FromSlash(source))
	releases, err := os.ReadDir(base)
	if err != nil {
		return "", fmt.Errorf("the mirror has no %s", source)
	}
	var newest *version.Version
	var program string
	for _, release := range releases {
		v, err := version.NewVersion(release.Name())
		if err != nil || !wanted.Check(v) || newest != nil && v.LessThan(newest) {
			continue
		}
		dir := filepath.Join(base, release.Name(), runtime.GOOS+"_"+runtime.GOARCH)
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			if strings.HasPrefix(file.Name(), "terraform-provider-"+path.Base(source)) {
				newest, program = v, filepath.Join(dir, file.Name())
				break
			}
		}
	}
	if program == "" {
		return "", fmt.Errorf("the mirror has no unpacked release of %s that meets %q", source, constraints)
	}
	return program, nil
}
