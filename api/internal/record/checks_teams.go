package record

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// CheckTeams only warns, since resources work though their owners cannot push. The checks of the forge and the database
// say why either cannot be asked.
func CheckTeams(ctx context.Context, svc *service.Service) (string, error) {
	forge, err := repo.New(svc.Config.Forge, nil)
	if err != nil {
		return "", &probe.Warning{Message: "The forge cannot be asked."}
	}
	if err := forge.CheckTeams(ctx); err != nil {
		return "", ownersCannotPush([]error{err})
	}
	owners, err := svc.Store.Grants(ctx, 0)
	if err != nil {
		return "", &probe.Warning{Message: "The owners cannot be read from the database."}
	}
	for _, owner := range slices.Concat(slices.Sorted(maps.Keys(svc.Policy.Config().Owners)),
		slices.Sorted(maps.Keys(svc.Config.Forge.Teams))) {
		owners = append(owners, store.Grant{Owner: owner, Organization: svc.Config.Forge.Organization})
	}
	var faults []error
	seen := map[string]bool{}
	for _, found := range owners {
		if key := found.Owner + " " + strings.ToLower(found.Organization); !seen[key] {
			seen[key] = true
			if err := checkOwner(ctx, svc, forge, found); err != nil {
				faults = append(faults, err)
			}
		}
	}
	if len(faults) > 0 {
		return "", ownersCannotPush(faults)
	}
	return fmt.Sprintf("every owner so far (%d) can be given its repositories", len(seen)), nil
}

func checkOwner(ctx context.Context, svc *service.Service, forge *repo.Forge, found store.Grant) error {
	grantees := granteesOf(svc.Config, found.Owner)
	if _, named := svc.Config.Forge.Teams[found.Owner]; len(grantees) == 0 && !named {
		return resource.Errorf(repo.CodeRefused, "Nobody on the forge stands for %s.", found.Owner).
			WithHint("List a user's login under forge_users, and a group's team under forge.teams.")
	}
	for _, grantee := range grantees {
		if slug, ok := strings.CutPrefix(grantee, repo.Team); ok {
			return forge.CheckTeam(ctx, found.Organization, slug)
		}
	}
	return nil
}

func ownersCannotPush(faults []error) *probe.Warning {
	var messages, hints []string
	for _, fault := range faults {
		if known, ok := errors.AsType[*resource.Error](fault); ok {
			messages, hints = append(messages, known.Message), append(hints, known.Hint)
		} else {
			messages = append(messages, fault.Error())
		}
	}
	distinct := func(lines []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "\n")
	}
	return &probe.Warning{
		Message: "Rigger cannot let every owner push and merge.\n" + distinct(messages), Hint: distinct(hints),
	}
}
