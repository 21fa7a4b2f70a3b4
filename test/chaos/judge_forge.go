package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/periodic"
)

// forgePatience is how long repositories may lag behind the last run.
const forgePatience = 3 * time.Minute

type repository struct {
	Name, Description string
	Archived, Empty   bool
}

// judgeForge waits for the repositories to catch up, and reports what is still wrong then.
func (h *harness) judgeForge(ctx context.Context, subjects []*subject) error {
	for deadline := time.Now().Add(forgePatience); ; {
		repositories, err := h.repositories(ctx)
		if err != nil {
			return err
		}
		wrongs := compareRepositories(subjects, repositories)
		if len(wrongs) == 0 || time.Now().After(deadline) {
			for _, wrong := range wrongs {
				h.report.violate(wrong.rule, "%s", wrong.detail)
			}
			h.report.repositories = len(repositories)
			return nil
		}
		if err := periodic.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

func (h *harness) repositories(ctx context.Context) (all []repository, err error) {
	for page := 1; ; page++ {
		var some []repository
		route := fmt.Sprintf("/orgs/%s/repos?limit=50&page=%d", h.servers.GitOrg, page)
		if err := h.servers.Gitea.Call(ctx, http.MethodGet, route, nil, &some); err != nil || len(some) == 0 {
			return all, err
		}
		all = append(all, some...)
	}
}

func compareRepositories(subjects []*subject, repositories []repository) (wrongs []violation) {
	unclaimed := slices.Clone(repositories)
	for _, s := range subjects {
		i := slices.IndexFunc(unclaimed, func(r repository) bool { return strings.Contains(r.Description, s.id) })
		if i < 0 {
			wrongs = append(wrongs, violation{staleRepository, s.name + " has no repository"})
			continue
		}
		if r := unclaimed[i]; r.Empty || r.Archived != s.destroyed {
			wrongs = append(wrongs, violation{staleRepository,
				fmt.Sprintf("%s: destroyed is %t, but archived is %t and empty is %t", s.name, s.destroyed, r.Archived, r.Empty)})
		}
		unclaimed = slices.Delete(unclaimed, i, i+1)
	}
	for _, r := range unclaimed {
		wrongs = append(wrongs, violation{extraRepository, fmt.Sprintf("%s (%s) is one too many", r.Name, r.Description)})
	}
	return wrongs
}
