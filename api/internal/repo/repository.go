package repo

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v60/github"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

// GitHub's limits, which Rigger keeps on Gitea too.
const (
	maxName        = 100
	maxDescription = 350
)

var (
	ownerPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
	notInName    = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
	// The marker ends the description, the one free field that both forges take in the creating call.
	markerPattern = regexp.MustCompile(`\[rigger:([^\[\]\s]+)\]$`)
)

// Repository is a resource's repository as the forge described it. It is stored as JSON.
type Repository struct {
	// ID is the forge's own, which a rename keeps and a new repository of the same name lacks.
	ID            int64  `json:"id"`
	ResourceID    string `json:"resource_id"`
	Owner         string `json:"owner"`
	Name          string `json:"name"`
	DefaultBranch string `json:"default_branch"`
	URL           string `json:"url"`
	CloneURL      string `json:"clone_url"`
	// CatalogURL is the address of catalog-info.yaml in the form that Backstage's integration for the forge reads.
	CatalogURL string    `json:"catalog_url"`
	CreatedAt  time.Time `json:"created_at"`

	archived bool
}

// String returns OWNER/NAME.
func (r Repository) String() string {
	return r.Owner + "/" + r.Name
}

// Ensure returns the private repository of the resource id, creating it if need be. An empty owner means the
// configured organization. A repository that exists is reused, and unarchived, only if it is marked with id or one of
// earlierIDs; any other is left untouched and the error has the code resource.CodeRepositoryTaken.
func (f *Forge) Ensure(
	ctx context.Context, want resource.Repo, description, id string, earlierIDs []string,
) (Repository, error) {
	want, err := f.Locate(want)
	if err != nil {
		return Repository{}, err
	}
	description = marked(description, id)
	return attempt(ctx, "create the repository "+want.Owner+"/"+want.Name, func(ctx context.Context) (Repository, error) {
		found, err := f.create(ctx, want, description)
		if alreadyExists(err) {
			found, err = f.reuse(ctx, want, description, append([]string{id}, earlierIDs...))
		}
		if err != nil {
			return Repository{}, err
		}
		return f.describe(found, id), nil
	})
}

// Locate returns the owner and name that Ensure would ask the forge for, or says why there can be no such repository.
// It spells the name as GitHub would, so that a repository whose creation went unanswered can be found again.
func (f *Forge) Locate(want resource.Repo) (resource.Repo, error) {
	owner := cmp.Or(strings.TrimSpace(want.Owner), strings.TrimSpace(f.cfg.Organization))
	if !ownerPattern.MatchString(owner) {
		return resource.Repo{}, resource.Invalid("repo.owner",
			"The repository's owner %.80q is not an organization's name.", owner).
			WithHint("Write the name alone, as it stands in the organization's address.")
	}
	name := notInName.ReplaceAllString(strings.TrimSpace(want.Name), "-")
	for strings.HasSuffix(strings.ToLower(name), ".git") {
		name = name[:len(name)-len(".git")]
	}
	if strings.Trim(name, ".-") == "" || len(name) > maxName {
		return resource.Repo{}, resource.Invalid("repo.name", "The repository's name %.80q is not valid.", want.Name).
			WithHint("Use 1 to %d letters, digits, dots, hyphens and underscores.", maxName)
	}
	return resource.Repo{Owner: owner, Name: name}, nil
}

func (f *Forge) create(ctx context.Context, want resource.Repo, description string) (*github.Repository, error) {
	settings := &github.Repository{Name: &want.Name, Description: &description, Private: new(true)}
	created, _, err := f.api.Repositories.Create(ctx, want.Owner, settings)
	if !hasStatus(err, http.StatusNotFound) {
		return created, err
	}
	if err := f.requireOwnAccount(ctx, want.Owner); err != nil {
		return nil, err
	}
	created, _, err = f.api.Repositories.Create(ctx, "", settings)
	return created, err
}

func (f *Forge) reuse(
	ctx context.Context, want resource.Repo, description string, ours []string,
) (*github.Repository, error) {
	found, err := f.await(ctx, want)
	// A repository that Rigger cannot see is somebody else's, and has no marker.
	if err != nil && !hasStatus(err, http.StatusNotFound, http.StatusForbidden) {
		return nil, err
	}
	if !(occupant{exists: true, marker: marker(found.GetDescription())}).yieldsTo(ours) {
		return nil, taken(want)
	}
	// An archived repository takes no other edit, so these cannot be one call.
	if found.GetArchived() {
		found, _, err = f.api.Repositories.Edit(ctx, want.Owner, want.Name, &github.Repository{Archived: new(false)})
		if err != nil {
			return nil, err
		}
	}
	if found.GetDescription() != description {
		found, _, err = f.api.Repositories.Edit(ctx, want.Owner, want.Name, &github.Repository{Description: &description})
	}
	return found, err
}

func (o occupant) yieldsTo(ours []string) bool {
	return !o.exists || o.marker != "" && slices.Contains(ours, o.marker)
}

func taken(want resource.Repo) *resource.Error {
	refusal := resource.Errorf(resource.CodeRepositoryTaken,
		"The repository %s/%s already exists and is not this resource's.", want.Owner, want.Name).
		WithHint("Choose another name for the repository.")
	refusal.Field = "repo.name"
	return refusal
}

// await reads a repository that is known to exist, allowing a few seconds for one just created to become visible.
func (f *Forge) await(ctx context.Context, want resource.Repo) (*github.Repository, error) {
	const mostTries = 8
	for tries := 1; ; tries++ {
		found, _, err := f.api.Repositories.Get(ctx, want.Owner, want.Name)
		if !hasStatus(err, http.StatusNotFound) || tries == mostTries {
			return found, err
		}
		if err := periodic.Eager.Sleep(ctx, tries); err != nil {
			return nil, err
		}
	}
}

// refresh reads the repository again. People may edit the marker away without harm; another id in it ends the claim.
func (f *Forge) refresh(ctx context.Context, repo Repository) (Repository, error) {
	found, _, err := f.api.Repositories.Get(ctx, repo.Owner, repo.Name)
	if err != nil {
		return Repository{}, err
	}
	if id := marker(found.GetDescription()); found.GetID() != repo.ID || id != "" && id != repo.ResourceID {
		return Repository{}, gone(repo)
	}
	return f.describe(found, repo.ResourceID), nil
}

// Archive makes the repository read-only. There is nothing to do for one that is gone, or that a later resource has
// taken over.
func (f *Forge) Archive(ctx context.Context, repo Repository) error {
	_, err := within(ctx, f, repo, "archive", func(ctx context.Context, repo Repository) (*github.Repository, error) {
		if repo.archived {
			return nil, nil
		}
		edited, _, err := f.api.Repositories.Edit(ctx, repo.Owner, repo.Name, &github.Repository{Archived: new(true)})
		return edited, err
	})
	if resource.CodeOf(err) == CodeGone {
		return nil
	}
	return err
}

// Unarchive opens the repository again.
func (f *Forge) Unarchive(ctx context.Context, repo Repository) error {
	_, err := within(ctx, f, repo, "unarchive", func(ctx context.Context, repo Repository) (*github.Repository, error) {
		edited, _, err := f.api.Repositories.Edit(ctx, repo.Owner, repo.Name, &github.Repository{Archived: new(false)})
		return edited, err
	})
	return err
}

func (f *Forge) describe(found *github.Repository, id string) Repository {
	browse := "/blob/"
	if f.gitea {
		browse = "/src/branch/"
	}
	branch := url.URL{Path: found.GetDefaultBranch()}
	return Repository{
		ID:            found.GetID(),
		ResourceID:    id,
		Owner:         found.GetOwner().GetLogin(),
		Name:          found.GetName(),
		DefaultBranch: found.GetDefaultBranch(),
		URL:           found.GetHTMLURL(),
		CloneURL:      found.GetCloneURL(),
		CatalogURL:    found.GetHTMLURL() + browse + branch.EscapedPath() + "/" + catalogFile,
		CreatedAt:     found.GetCreatedAt().UTC(),
		archived:      found.GetArchived(),
	}
}

func marked(description, id string) string {
	mark := " [rigger:" + id + "]"
	return strings.TrimSpace(shorten(oneLine(description), maxDescription-len(mark)) + mark)
}

func marker(description string) string {
	if match := markerPattern.FindStringSubmatch(strings.TrimSpace(description)); match != nil {
		return match[1]
	}
	return ""
}
