package repo

import (
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
)

// ValuesFile is the one file of a repository that Rigger reads.
const ValuesFile = "terraform.tfvars"

const (
	catalogFile = "catalog-info.yaml"
	readmeFile  = "README.md"
	// notesFile takes the place of a released repository's README. It has no ending for a pattern to match.
	notesFile = "RELEASED"
	// listingFile names the files that Rigger wrote, so that a later commit can tell them from people's own.
	listingFile = ".rigger-files"
)

// Files maps paths within a repository, written with slashes, to their content.
type Files map[string][]byte

// Guarded returns those of paths that a pull request may not change: all that Rigger writes or Terraform would load,
// apart from the values.
func (f Files) Guarded(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, written := f[path]
		return path == ValuesFile || !written && !terraformFile.MatchString(path)
	})
}

// Render returns the managed files of a resource at spec. Of what a run changes, only the providers count, so equal
// requests make no commit. For a released resource they are a stand-alone Terraform configuration instead. appURL is
// the portal's address, or empty. res.Repo should hold the owner and name that Ensure returned. aliases are those of
// the cloud's provider.
func Render(
	res *resource.Resource, spec resource.Spec, bp *blueprint.Blueprint, appURL string, aliases resource.Aliases,
	needs pins.Needs,
) Files {
	plain, _ := bp.Split(spec.Inputs)
	files := Files(bp.Layout(plain, blueprint.ReservedOf(res, spec)))
	if len(res.Providers) > 0 {
		files[blueprint.LockFile] = blueprint.Lock(needs, res.Providers)
	}
	if res.Settled == resource.Released {
		bp.Configure(files, taggingProvider(res, spec.RequiredTags), aliases)
		notes := readmeFile
		if bp.Reads(readmeFile) {
			// Plain Terraform must find what the runs found.
			notes = notesFile
		}
		files[notes] = readme("released", res, spec, nil)
		files[".gitignore"] = []byte(gitignore)
		return files
	}
	links := portalLinks(res, appURL)
	bp.Configure(files, managedProvider(res, spec), aliases)
	files[backendFile] = []byte(blockingBackend)
	files[catalogFile] = catalogInfo(res, spec, bp.Manifest.Type, links)
	files[readmeFile] = readme("managed", res, spec, links)
	files.list()
	return files
}

const gitignore = `# State and plans can hold secrets.
*.tfstate
*.tfstate.*
*.tfplan
.terraform/
crash.log

# The place for sensitive inputs.
secrets.auto.tfvars
`
