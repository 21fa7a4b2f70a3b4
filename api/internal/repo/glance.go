package repo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Glance is what a repository's references tell of it.
type Glance struct {
	// Head is the commit of the default branch, or "" if there is none.
	Head string
	// Pulls says whether the repository has ever had a pull request.
	Pulls bool
	// Digest changes when the default branch moves, and when a pull request is opened or pushed to.
	Digest string
}

// Glance reads the repository's references.
func (f *Forge) Glance(ctx context.Context, repo Repository) (Glance, error) {
	return within(ctx, f, repo, "read", f.Peek)
}

// Peek is one try at Glance that costs nothing of the REST API's allowance. It does not make sure that the name still
// stands for the same repository, so its answer is only a hint.
func (f *Forge) Peek(ctx context.Context, repo Repository) (Glance, error) {
	remote, err := f.connect(ctx, repo, false)
	if err != nil {
		return Glance{}, err
	}
	var glance Glance
	if remote.head != nil {
		glance.Head = remote.head.String()
	}
	digest := sha256.New()
	_, _ = fmt.Fprintln(digest, glance.Head)
	for _, name := range slices.Sorted(maps.Keys(remote.refs)) {
		if strings.HasPrefix(name, "refs/pull/") && strings.HasSuffix(name, "/head") {
			glance.Pulls = true
			_, _ = fmt.Fprintln(digest, name, remote.refs[name])
		}
	}
	glance.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return glance, nil
}
