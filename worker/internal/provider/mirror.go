// Package provider runs a Terraform provider on Terraform's behalf, behind a gRPC proxy that checks the run's lease
// and can trim the schema. A process reads its credentials from its own environment, so it serves one run and one set
// of keys.
package provider

import (
	"errors"
	"fmt"
	"io/fs"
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
	program, err := find(mirror, source, wanted.Check)
	if errors.Is(err, errNoRelease) {
		return "", fmt.Errorf("the mirror has no unpacked release of %s that meets %q", source, constraints)
	}
	return program, err
}

var errNoRelease = errors.New("no release of the provider suits this machine")

func find(mirror, source string, wanted func(*version.Version) bool) (string, error) {
	base := filepath.Join(mirror, filepath.FromSlash(source))
	releases, err := os.ReadDir(base)
	if err != nil {
		return "", fmt.Errorf("the mirror has no %s", source)
	}
	var newest *version.Version
	var program string
	for _, release := range releases {
		v, err := version.NewVersion(release.Name())
		if err != nil || !wanted(v) || newest != nil && v.LessThan(newest) {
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
		return "", fmt.Errorf("%s: %w", source, errNoRelease)
	}
	return program, nil
}

// Installed returns, by source, the programs that terraform init has put into a directory.
func Installed(dir string) (map[string]string, error) {
	root := filepath.Join(dir, ".terraform", "providers")
	sources, err := fs.Glob(os.DirFS(root), "*/*/*")
	programs := map[string]string{}
	for i := 0; err == nil && i < len(sources); i++ {
		programs[sources[i]], err = find(root, sources[i], func(*version.Version) bool { return true })
	}
	return programs, err
}
