package attempt

import (
	"context"

	"github.com/rigger/rigger/internal/work"
)

// addAliases says where a revision's aliases work. It goes by the record, so no worker's own file has a say.
func (c *Control) addAliases(ctx context.Context, revision *work.Revision) error {
	res := revision.Resource
	bp, err := c.svc.Catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return err
	}
	revision.Aliases = c.svc.Catalog.AliasesOf(bp, res)
	for _, id := range res.OtherAccountIDs() {
		account, err := c.svc.Policy.OtherAccountFor(res.Scope(), id)
		if err != nil {
			return err
		}
		revision.OtherAccounts = append(revision.OtherAccounts, account)
	}
	return nil
}
