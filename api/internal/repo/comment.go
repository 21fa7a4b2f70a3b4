package repo

import (
	"context"
	"strings"

	"github.com/google/go-github/v60/github"
)

const (
	commentMarker = "<!-- rigger -->\n"
	// maxBody keeps a comment within GitHub's 65,536 characters.
	maxBody = 65000
)

// Comment makes body, which is Markdown, the text of Rigger's one comment on a pull request. Text past 65,000
// characters is cut.
func (f *Forge) Comment(ctx context.Context, repo Repository, number int, body string) error {
	want := &github.IssueComment{Body: new(commentMarker + shorten(body, maxBody))}
	_, err := within(ctx, f, repo, "comment on a pull request in", func(
		ctx context.Context, repo Repository,
	) (*github.IssueComment, error) {
		comment, err := f.findComment(ctx, repo, number)
		switch {
		case err != nil:
		case comment == nil:
			comment, _, err = f.api.Issues.CreateComment(ctx, repo.Owner, repo.Name, number, want)
		case comment.GetBody() != want.GetBody():
			comment, _, err = f.api.Issues.EditComment(ctx, repo.Owner, repo.Name, comment.GetID(), want)
		}
		return comment, err
	})
	return err
}

// findComment goes by the author as well as the marker, which anybody can copy.
func (f *Forge) findComment(ctx context.Context, repo Repository, number int) (*github.IssueComment, error) {
	login, err := f.whoAmI(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := collect("comments", func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return f.api.Issues.ListComments(ctx, repo.Owner, repo.Name,
			number, &github.IssueListCommentsOptions{ListOptions: page})
	})
	for _, comment := range comments {
		if comment.GetUser().GetLogin() == login && strings.HasPrefix(comment.GetBody(), strings.TrimSpace(commentMarker)) {
			return comment, nil
		}
	}
	return nil, err
}
