package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/rigger/rigger/internal/resource"
)

// remote is a repository's git endpoint, with the references that it had at one moment.
type remote struct {
	repo    Repository
	head    *plumbing.Hash
	refs    map[string]plumbing.Hash
	offers  *capability.List
	session transport.ReceivePackSession
}

func (r remote) branch(name string) plumbing.Hash {
	return r.refs[plumbing.NewBranchReferenceName(name).String()]
}

// connect reads the repository's references, which costs nothing of the REST API's allowance. It goes to the
// configured address, not to CloneURL, which may be one that only people can reach.
func (f *Forge) connect(ctx context.Context, repo Repository, toPush bool) (remote, error) {
	endpoint, err := transport.NewEndpoint(f.web.JoinPath(repo.Owner, repo.Name+".git").String())
	if err != nil {
		return remote{}, err
	}
	r := remote{repo: repo}
	var session transport.Session
	if toPush {
		r.session, err = f.git.NewReceivePackSession(endpoint, nil)
		session = r.session
	} else {
		session, err = f.git.NewUploadPackSession(endpoint, nil)
	}
	if err != nil {
		return remote{}, err
	}
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) && !toPush {
		return r, nil
	}
	if err != nil {
		return remote{}, err
	}
	r.head, r.refs, r.offers = advertised.Head, advertised.References, advertised.Capabilities
	return r, nil
}

// push moves a branch to a new commit. The forge does so only if the branch still is where connect saw it, and the
// commit's parent is that head unless the branch is new, so no history can be lost.
func (f *Forge) push(ctx context.Context, r remote, branch string, c change) (plumbing.Hash, error) {
	commit, pack, err := c.pack()
	if err != nil {
		return plumbing.ZeroHash, fmt.Errorf("building the commit: %w", err)
	}
	update := packp.NewReferenceUpdateRequestFromCapabilities(r.offers)
	update.Commands = []*packp.Command{{Name: plumbing.NewBranchReferenceName(branch), Old: r.branch(branch), New: commit}}
	update.Packfile = io.NopCloser(pack)
	// A hook's reason for declining arrives on the side band.
	var remarks bytes.Buffer
	if r.offers.Supports(capability.Sideband64k) {
		update.Progress = &remarks
		if err := update.Capabilities.Set(capability.Sideband64k); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	report, err := r.session.ReceivePack(ctx, update)
	if wrapped, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = wrapped.Err // go-git's wrapper has no Unwrap.
	}
	switch {
	case report == nil && err == nil:
		return plumbing.ZeroHash, errors.New("the push went unanswered")
	case report == nil:
		return plumbing.ZeroHash, err
	case err != nil:
		return plumbing.ZeroHash, f.whyRejected(ctx, r, branch, oneLine(remarks.String()+" "+err.Error()))
	}
	return commit, nil
}

// whyRejected tells a lost race from a rule of the repository and from a fault of the forge.
func (f *Forge) whyRejected(ctx context.Context, r remote, branch, reason string) error {
	now, err := f.connect(ctx, r.repo, false)
	switch lower := strings.ToLower(reason); {
	case err != nil:
		return err
	case now.branch(branch) != r.branch(branch):
		return errUnsettled
	// Gitea's hook also declines when it cannot reach Gitea itself.
	case strings.Contains(lower, "declined") && !strings.Contains(lower, "internal server"):
		return resource.Errorf(CodeRefused, "The forge declined Rigger's push to %s in %s: %s.",
			branch, r.repo, shorten(reason, 300)).
			WithHint("Let Rigger's user or App bypass the branch's protection.")
	}
	return fmt.Errorf("the push failed: %s", shorten(reason, 300))
}
