package repo

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/rigger/rigger/internal/resource"
)

// A form asks about a name as it is typed, and must not use up the allowance that runs need: at most 1,260 of an
// hour's 5,000 requests go to it in each process.
const (
	surveyLife  = 15 * time.Second
	surveyBurst = 60
	surveyEvery = 3 * time.Second
)

var errTooManySurveys = errors.New("too many questions about repositories")

// surveys remembers the forge's recent answers.
type surveys struct {
	allowance *rate.Limiter
	answers   sync.Map
}

func remembered[T any](s *surveys, key string, ask func() (T, error)) (answer T, err error) {
	key = strings.ToLower(key)
	if known, ok := s.answers.Load(key); ok {
		answer, _ = known.(T)
		return answer, nil
	}
	if !s.allowance.Allow() {
		return answer, errTooManySurveys
	}
	answer, err = ask()
	if err == nil {
		s.answers.Store(key, answer)
		time.AfterFunc(surveyLife, func() { s.answers.Delete(key) })
	}
	return answer, err
}

// occupant is what stands at a repository's address.
type occupant struct {
	exists bool
	// marker is the id of the resource that it was made for, if any.
	marker string
}

func (f *Forge) occupantOf(ctx context.Context, want resource.Repo) (occupant, error) {
	found, _, err := f.api.Repositories.Get(ctx, want.Owner, want.Name)
	if hasStatus(err, http.StatusNotFound) {
		return occupant{}, nil
	}
	// The address of a repository that has moved still leads to it, and is free for another.
	exists := strings.EqualFold(found.GetName(), want.Name) && strings.EqualFold(found.GetOwner().GetLogin(), want.Owner)
	return occupant{exists: exists, marker: marker(found.GetDescription())}, err
}

// Available reports whether Ensure would create or reuse the repository, given the ids that it may be marked with.
func (f *Forge) Available(ctx context.Context, want resource.Repo, ours []string) (bool, error) {
	want, err := f.Locate(want)
	if err != nil {
		return false, err
	}
	found, err := attempt(ctx, "read "+want.Owner+"/"+want.Name, func(ctx context.Context) (occupant, error) {
		return f.occupantOf(ctx, want)
	})
	return found.yieldsTo(ours), err
}

// Obstacle returns the error that Ensure would give for a repository's name or owner, or nil. It only reads, tries once
// and may answer from the last few seconds. The second error says that the forge gave no answer.
func (f *Forge) Obstacle(ctx context.Context, want resource.Repo, ours []string) (*resource.Error, error) {
	want, err := f.Locate(want)
	if invalid, ok := errors.AsType[*resource.Error](err); ok {
		return invalid, nil
	}
	unreachable, err := remembered(&f.surveys, want.Owner, func() (*resource.Error, error) {
		err := f.requireOwner(ctx, want.Owner)
		if refusal, ok := errors.AsType[*resource.Error](err); ok && refusal.Field == "repo.owner" {
			return refusal, nil
		}
		return nil, err
	})
	if unreachable != nil {
		return new(*unreachable), nil
	} else if err != nil {
		return nil, err
	}
	found, err := remembered(&f.surveys, want.Owner+"/"+want.Name, func() (occupant, error) {
		return f.occupantOf(ctx, want)
	})
	if err != nil || found.yieldsTo(ours) {
		return nil, err
	}
	return taken(want), nil
}
