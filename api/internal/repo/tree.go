package repo

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/google/go-github/v60/github"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// Limits on what Rigger reads from a repository. It lists files by hash and fetches only those that it asks for by
// name, so the size of the others does not matter.
const (
	// maxEntries counts files and folders. It leaves room for the largest blueprint.
	maxEntries   = 2 * blueprint.MaxFiles
	maxFileBytes = 1 << 20
)

// terraformFile matches whatever Terraform or OpenTofu would load.
var terraformFile = regexp.MustCompile(`(?i)\.(tf|tofu|tfvars)(\.json)?$`)

// entry is a file, a link or a submodule.
type entry struct {
	mode filemode.FileMode
	hash plumbing.Hash
	size int
}

// tree is the content of one commit, by path.
type tree map[string]entry

func (t tree) holds(path string, content []byte) bool {
	have := t[path]
	return have.mode.IsFile() && have.mode != filemode.Symlink &&
		have.hash == plumbing.ComputeHash(plumbing.BlobObject, content)
}

// outdated lists the files whose content in t is another.
func (t tree) outdated(files Files) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool { return t.holds(path, files[path]) })
}

func modeOf(path string, executable []string) filemode.FileMode {
	if slices.Contains(executable, path) {
		return filemode.Executable
	}
	return filemode.Regular
}

// setModes gives the files that t holds already their modes, and reports whether that changed any.
func (t tree) setModes(files Files, executable []string) (changed bool) {
	for path, content := range files {
		have, mode := t[path], modeOf(path, executable)
		if have.mode != mode && t.holds(path, content) {
			have.mode = mode
			t[path], changed = have, true
		}
	}
	return changed
}

// surplus lists the files in t that are managed, being Terraform's or in an earlier listing, and are not among files.
func (t tree) surplus(files Files, listed []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(path string) bool {
		_, wanted := files[path]
		managed := path == listingFile || terraformFile.MatchString(path) || slices.Contains(listed, path)
		return wanted || !managed
	})
}

// Head returns the commit at the head of the default branch, or "" if there is none yet.
func (f *Forge) Head(ctx context.Context, repo Repository) (string, error) {
	return within(ctx, f, repo, "read", func(ctx context.Context, repo Repository) (string, error) {
		remote, err := f.connect(ctx, repo, false)
		if head := remote.branch(repo.DefaultBranch); !head.IsZero() {
			return head.String(), nil
		}
		return "", err
	})
}

// Differs lists, in order, the managed files that are not at the commit sha what they are in files: changed, missing,
// or Terraform files that were added. An empty sha stands for an empty repository.
func (f *Forge) Differs(ctx context.Context, repo Repository, sha string, files Files) ([]string, error) {
	return within(ctx, f, repo, "read", func(ctx context.Context, repo Repository) ([]string, error) {
		have, err := f.readTree(ctx, repo, plumbing.NewHash(sha))
		if err != nil {
			return nil, err
		}
		paths := append(have.outdated(files), have.surplus(files, nil)...)
		slices.Sort(paths)
		return paths, nil
	})
}

// ReadFile returns a regular file of up to 1 MiB as it is at the commit sha. If there is none, the error has the code
// resource.CodeNotFound.
func (f *Forge) ReadFile(ctx context.Context, repo Repository, sha, path string) ([]byte, error) {
	return within(ctx, f, repo, "read "+path+" in", func(ctx context.Context, repo Repository) ([]byte, error) {
		have, err := f.readTree(ctx, repo, plumbing.NewHash(sha))
		if err != nil {
			return nil, err
		}
		return f.readFile(ctx, repo, have, path)
	})
}

func (f *Forge) readTree(ctx context.Context, repo Repository, commit plumbing.Hash) (tree, error) {
	have := tree{}
	if commit.IsZero() {
		return have, nil
	}
	entries, err := f.listTree(ctx, repo, commit)
	if err != nil {
		return nil, err
	}
	for _, item := range entries {
		mode, err := filemode.New(item.GetMode())
		if err != nil {
			return nil, fmt.Errorf("reading the mode of %s: %w", item.GetPath(), err)
		}
		// JSON cannot carry such a name, and a commit built from the listing would rename the file.
		if strings.ContainsRune(item.GetPath(), utf8.RuneError) {
			return nil, resource.Errorf(CodeRefused, "The name of %q in %s is not UTF-8.", item.GetPath(), repo).
				WithHint("Rename it.")
		}
		if mode != filemode.Dir {
			have[item.GetPath()] = entry{mode: mode, hash: plumbing.NewHash(item.GetSHA()), size: item.GetSize()}
		}
	}
	return have, nil
}

// listTree returns every entry of a commit. Gitea lists them a page at a time, and GitHub all at once.
func (f *Forge) listTree(
	ctx context.Context, repo Repository, commit plumbing.Hash,
) (all []*github.TreeEntry, _ error) {
	for page := 1; ; page++ {
		address := fmt.Sprintf("repos/%s/%s/git/trees/%s?recursive=1", repo.Owner, repo.Name, commit)
		if page > 1 {
			address += fmt.Sprintf("&page=%d", page)
		}
		request, err := f.api.NewRequest(http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}
		var listing struct {
			Entries   []*github.TreeEntry `json:"tree"`
			Truncated bool                `json:"truncated"`
			// Only Gitea gives a total. It calls every page of several truncated, the last one too.
			Total int `json:"total_count"`
		}
		if _, err := f.api.Do(ctx, request, &listing); err != nil {
			return nil, err
		}
		all = append(all, listing.Entries...)
		more := listing.Total > len(all)
		switch {
		case max(listing.Total, len(all)) > maxEntries, listing.Truncated && listing.Total == 0:
			return nil, resource.Errorf(CodeTooLarge, "The repository %s has more than %d files and folders.", repo, maxEntries).
				WithHint("Move what is not configuration to another repository.")
		case more && len(listing.Entries) == 0:
			return nil, fmt.Errorf("the forge listed %d of %d files and folders", len(all), listing.Total)
		case !more:
			return all, nil
		}
	}
}

func (f *Forge) readFile(ctx context.Context, repo Repository, have tree, path string) ([]byte, error) {
	file := have[path]
	if !file.mode.IsFile() || file.mode == filemode.Symlink {
		return nil, resource.Errorf(resource.CodeNotFound, "The commit has no regular file %s.", path).
			WithHint("Put it back.")
	}
	if file.size > maxFileBytes {
		return nil, resource.Errorf(CodeTooLarge, "%s has %d bytes; the limit is %d.", path, file.size, maxFileBytes).
			WithHint("Shorten it.")
	}
	blob, _, err := f.api.Git.GetBlob(ctx, repo.Owner, repo.Name, file.hash.String())
	if err != nil {
		return nil, err
	}
	content, err := base64.StdEncoding.DecodeString(blob.GetContent())
	if err != nil || !have.holds(path, content) {
		return nil, fmt.Errorf("the forge sent a damaged copy of %s", path)
	}
	return content, nil
}
