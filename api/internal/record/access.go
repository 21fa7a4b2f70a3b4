package record

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// regrantPause spaces the second tries of all processes together, so that they leave most of GitHub's allowance to
// runs.
const regrantPause = 30 * time.Second

// granteesOf returns, sorted, who on the forge stands for an owner. Groups of different namespaces can share a name, so
// only those of the default one are taken for the team of that name.
func granteesOf(c *config.Config, owner string) (grantees []string) {
	team, named := c.Forge.Teams[owner]
	if name, ok := strings.CutPrefix(owner, "group:default/"); ok && !named {
		team = name
	}
	if team != "" {
		return []string{repo.Team + team}
	}
	for login, refs := range c.ForgeUsers {
		if !named && strings.HasPrefix(owner, "user:") && slices.Contains(refs, owner) {
			grantees = append(grantees, repo.User+login)
		}
	}
	slices.Sort(grantees)
	return grantees
}

// grant lets the owner push and merge, and takes that from a former owner. A refusal holds nothing up, and is left to
// regrant.
func (l *ledger) grant(ctx context.Context) error {
	wanted := granteesOf(l.service.Config, l.res.Owner)
	everyone := slices.Concat(l.record.Granted, wanted)
	slices.Sort(everyone)
	var granted []string
	var passing error
	for _, grantee := range slices.Compact(everyone) {
		has := slices.Contains(l.record.Granted, grantee)
		if wants := slices.Contains(wanted, grantee); wants != has {
			change := l.forge.Revoke
			if wants {
				change = l.forge.Grant
			}
			switch err := change(ctx, l.repository, grantee); {
			case err == nil:
				has = wants
			case resource.IsFinal(err):
				l.log.Warn("the access to a repository does not follow its owner", "resource", l.res.Name, "error", err)
			default:
				passing = errors.Join(passing, err)
			}
		}
		if has {
			granted = append(granted, grantee)
		}
	}
	l.record.Granted = granted
	if passing == nil {
		l.record.GrantedFor = l.res.Owner
	}
	return errors.Join(passing, l.store.SaveGrants(ctx, l.record))
}

func (k *Keeper) regrantEvery() time.Duration {
	return min(regrantPause, k.service.Config.Forge.PollInterval)
}

// regrant sees to one repository whose access is not as it should be: its team was missing, the configuration has
// changed, or it dates from a release that gave none.
func (k *Keeper) regrant(ctx context.Context) error {
	if due, err := k.store.TakeTurn(ctx, "regrant", k.regrantEvery()); !due {
		return err
	}
	grants, err := k.store.Grants(ctx, k.service.Config.Forge.PollInterval)
	for _, found := range grants {
		if !slices.Equal(found.Granted, granteesOf(k.service.Config, found.Owner)) {
			return k.withLedger(ctx, found.ResourceID, func(ctx context.Context, l *ledger) error { return l.grant(ctx) })
		}
	}
	return err
}
