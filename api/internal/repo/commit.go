package repo

import (
	"context"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/rigger/rigger/internal/resource"
)

// Commit makes the managed files on the default branch equal files, and returns the head. Managed are the files that
// Render listed last time and all that Terraform would load; the rest belong to people and stay. It commits nothing if
// nothing differs, and only ever adds to the history. The author is a user's entity reference. executable lists
// the files that may be run.
func (f *Forge) Commit(
	ctx context.Context, repo Repository, files Files, message, author string, executable ...string,
) (string, error) {
	return within(ctx, f, repo, "commit to", func(ctx context.Context, repo Repository) (string, error) {
		remote, err := f.connect(ctx, repo, !repo.archived)
		if err != nil {
			return "", err
		}
		head := remote.branch(repo.DefaultBranch)
		have, err := f.readTree(ctx, repo, head)
		if err != nil {
			return "", err
		}
		listed, err := f.listedEarlier(ctx, repo, have, files)
		if err != nil {
			return "", err
		}
		surplus := have.surplus(files, listed)
		remoded := have.setModes(files, executable)
		if len(surplus) == 0 && len(have.outdated(files)) == 0 && !remoded {
			return head.String(), nil
		}
		if repo.archived {
			return "", archived(repo)
		}
		for _, path := range surplus {
			delete(have, path)
		}
		commit, err := f.push(ctx, remote, repo.DefaultBranch, change{
			parent: head, base: have, files: files, executable: executable, message: message, author: author,
		})
		return commit.String(), err
	})
}

// listedEarlier returns the paths in the repository's own listing, which it fetches only when the listing changes.
func (f *Forge) listedEarlier(ctx context.Context, repo Repository, have tree, files Files) ([]string, error) {
	if have.holds(listingFile, files[listingFile]) {
		return nil, nil
	}
	listing, err := f.readFile(ctx, repo, have, listingFile)
	if code := resource.CodeOf(err); code == resource.CodeNotFound || code == CodeTooLarge {
		return nil, nil
	}
	return strings.FieldsFunc(string(listing), func(r rune) bool { return r == '\n' || r == '\r' }), err
}

// change is a commit yet to be built: files written over base.
type change struct {
	parent     plumbing.Hash
	base       tree
	files      Files
	executable []string
	message    string
	author     string
}
