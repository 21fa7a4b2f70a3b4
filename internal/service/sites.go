package service

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/store"
)

// IdleSites lists, by account id, the places where some owner may create and where the ordinary sweep does not look,
// because the database knows of nothing there. After a restore from a backup, that is where lost objects can be.
func (s *Service) IdleSites(ctx context.Context) (map[string][]store.Site, error) {
	known, err := s.Store.Sites(ctx)
	if err != nil {
		return nil, err
	}
	idle := map[string][]store.Site{}
	// The empty owner stands for all who have only the defaults.
	for _, owner := range append([]string{""}, slices.Sorted(maps.Keys(s.Config.Owners))...) {
		account, err := s.Policy.Account(owner)
		if err != nil {
			continue // An owner without an account can create nowhere.
		}
		for _, region := range s.Policy.Choices(owner, "", nil, price.Shipped()).Regions {
			if !slices.ContainsFunc(known, func(site store.Site) bool { return site.AccountID == account.ID && site.Region == region }) {
				site := store.Site{AccountID: account.ID, Region: region, Owner: owner}
				known, idle[account.ID] = append(known, site), append(idle[account.ID], site)
			}
		}
	}
	return idle, nil
}
