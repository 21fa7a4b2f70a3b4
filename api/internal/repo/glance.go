package repo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// Glance is what a repository's references tell of it.
type Glance struct {
	// Head is the commit of the default branch, or "" if there is none.
	Head string
	// Pulls says whether the repository has ever had a pull request.
	Pulls bool
	// Digest changes when the default branch moves, and when a pull request is opened or pushed to.
	Digest string
	// Archived is set by Glance. Closed is set by Sound, for a repository that seems gone or takes no push.
	Archived, Closed bool
}

// Glance reads the repository's references.
func (f *Forge) Glance(ctx context.Context, repo Repository) (Glance, error) {
	return within(ctx, f, repo, "read", f.peek)
}

// Sound is one try at Glance that costs nothing of the REST API's allowance. It does not make sure that the name still
// stands for the same repository, so its answer is only a hint.
func (f *Forge) Sound(ctx context.Context, repo Repository) (Glance, error) {
	glance, err := f.peek(ctx, repo)
	if err == nil {
		_, err = f.connect(ctx, repo, true)
	}
	if hasStatus(err, http.StatusNotFound, http.StatusForbidden, http.StatusLocked) {
		glance.Closed, glance.Digest, err = true, "closed "+glance.Digest, nil
	}
	return glance, err
}

// State says why the repository cannot be written to, or returns "".
func (f *Forge) State(ctx context.Context, repo Repository) (resource.RepoState, error) {
	state, err := within(ctx, f, repo, "read", func(_ context.Context, now Repository) (resource.RepoState, error) {
		if now.archived {
			return resource.RepoArchived, nil
		}
		return "", nil
	})
	if resource.CodeOf(err) == CodeGone {
		return resource.RepoGone, nil
	}
	return state, err
}

func (f *Forge) peek(ctx context.Context, repo Repository) (Glance, error) {
	remote, err := f.connect(ctx, repo, false)
	if err != nil {
		return Glance{}, err
	}
	glance := Glance{Archived: repo.archived}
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
