package apitest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/resource"
)

// pull is a pull request that changes the values file.
type pull struct {
	repo.PullRequest
	base string
}

// Propose opens a person's pull request.
func (f *Forge) Propose(name, branch string, values []byte) {
	r := f.Repositories[name]
	if head := f.commit(r.head, repo.Files{repo.ValuesFile: values}); head != r.head && !r.Archived {
		r.pulls = append(r.pulls, &pull{base: r.head, PullRequest: repo.PullRequest{
			Number: len(r.pulls) + 1, URL: fmt.Sprint(r.URL, "/pull/", len(r.pulls)+1),
			HeadSHA: head, Branch: branch, IntoDefault: true, Open: true,
		}})
	}
}

// Merge merges the newest open pull request, or closes it if it conflicts, and reports whether it merged.
func (f *Forge) Merge(name, login string) bool {
	r := f.Repositories[name]
	for _, p := range slices.Backward(r.pulls) {
		if !p.Open || r.Archived {
			continue
		}
		p.Open = false
		if slices.Equal(f.files(p.base)[repo.ValuesFile], f.Values(name)) {
			r.head = f.commit(r.head, repo.Files{repo.ValuesFile: f.files(p.HeadSHA)[repo.ValuesFile]})
			p.Merged, p.MergedBy, p.MergedAt, p.MergeCommit = true, login, time.Now(), r.head
		}
		return p.Merged
	}
	return false
}

// OpenPullRequest opens Rigger's own, once for each branch.
func (f *Forge) OpenPullRequest(
	_ context.Context, in repo.Repository, proposal repo.Proposal,
) (opened repo.PullRequest, err error) {
	err = f.write("OpenPullRequest", in, func(r *Repository) {
		has := func(p *pull) bool { return p.Branch == proposal.Branch }
		if !slices.ContainsFunc(r.pulls, has) {
			f.Propose(in.Name, proposal.Branch, proposal.Files[repo.ValuesFile])
		}
		if at := slices.IndexFunc(r.pulls, has); at >= 0 {
			opened = r.pulls[at].PullRequest
		}
	})
	if err == nil && opened.Number == 0 {
		err = resource.Errorf(resource.CodeConflict, "The proposal changes nothing.")
	}
	return opened, err
}

// PullRequests lists those that are open, or were merged since a time.
func (f *Forge) PullRequests(
	_ context.Context, in repo.Repository, since time.Time,
) (listed []repo.PullRequest, _ error) {
	for _, p := range f.Repositories[in.Name].pulls {
		if p.Open || p.Merged && !p.MergedAt.Before(since) {
			listed = append(listed, p.PullRequest)
		}
	}
	return listed, f.read("PullRequests")
}

// Span returns where a pull request began and ends.
func (f *Forge) Span(_ context.Context, in repo.Repository, number int) (base, head string, err error) {
	p := f.Repositories[in.Name].pulls[number-1]
	return p.base, p.HeadSHA, f.read("Span")
}

// ChangedFiles is always the values file.
func (f *Forge) ChangedFiles(context.Context, repo.Repository, repo.PullRequest) ([]string, error) {
	return []string{repo.ValuesFile}, f.read("ChangedFiles")
}

// Comment keeps nothing.
func (f *Forge) Comment(_ context.Context, in repo.Repository, _ int, _ string) error {
	return f.write("Comment", in, func(*Repository) {})
}
