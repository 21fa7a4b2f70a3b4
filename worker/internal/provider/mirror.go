// Package provider runs a Terraform provider on Terraform's behalf, behind a gRPC proxy that checks the run's lease
// and can trim the schema. A process reads its credentials from its own environment, so it serves one run and one set
// of keys.
package provider

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/pins"
)

// Platform names the builds that run on this machine.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// Release is one version of a provider in a filesystem mirror.
type Release struct {
	// Path is its folder or its archive, from the top of the mirror.
	Path string
	// Program is empty for an archive. See Cache.Unpack.
	Program string
}

// Releases are those that suit this machine, by the source in full and then by version.
type Releases map[string]map[string]Release

// ReadMirror lists a filesystem mirror, packed or not.
func ReadMirror(dir string) (Releases, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	releases, mirror := Releases{}, os.DirFS(dir)
	// The patterns are well formed.
	archives, _ := fs.Glob(mirror, "*/*/*/terraform-provider-*_"+Platform+".zip")
	programs, _ := fs.Glob(mirror, "*/*/*/*/"+Platform+"/terraform-provider-*")
	for _, archive := range archives {
		source := path.Dir(archive)
		version := strings.TrimPrefix(path.Base(archive), "terraform-provider-"+path.Base(source)+"_")
		releases.add(source, strings.TrimSuffix(version, "_"+Platform+".zip"), Release{Path: archive})
	}
	// Of several programs in a folder the engines take the first.
	for _, program := range slices.Backward(programs) {
		folder := path.Dir(program)
		source, version := path.Split(path.Dir(folder))
		if strings.HasPrefix(path.Base(program), "terraform-provider-"+path.Base(source)) {
			releases.add(path.Clean(source), version, Release{Path: folder, Program: filepath.Join(dir, program)})
		}
	}
	return releases, nil
}

func (r Releases) add(source, version string, release Release) {
	source, version = strings.ToLower(source), pins.Version(version)
	if version == "" {
		return
	}
	if r[source] == nil {
		r[source] = map[string]Release{}
	}
	r[source][version] = release
}

// Versions returns the versions alone.
func (r Releases) Versions() pins.Mirror {
	mirror := pins.Mirror{}
	for source, versions := range r {
		mirror[source] = slices.Sorted(maps.Keys(versions))
	}
	return mirror
}

// Installed returns the versions that terraform init has put into a directory.
func Installed(dir string) pins.Mirror {
	// Where there was nothing to install, there is no folder.
	releases, _ := ReadMirror(filepath.Join(dir, ".terraform", "providers"))
	return releases.Versions()
}
