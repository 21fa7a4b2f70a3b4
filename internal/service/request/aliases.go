package request

import (
	"context"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// placeAliases decides where the aliases of a version that is new to the resource work. Whether its owner may go there
// is for the guardrails.
func (d *drafter) placeAliases(ctx context.Context, bp *blueprint.Blueprint) (err error) {
	var settled resource.Aliases
	if d.Current != nil && d.Current.Exists() {
		held, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, d.Current.BlueprintDigest)
		if err != nil {
			return err
		}
		settled = d.Catalog.AliasesOf(held, d.Current)
	}
	d.Wanted.Aliases, err = d.Catalog.PlaceAliases(bp, d.Wanted, settled)
	return err
}
