package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/store"
)

// reviewLimit bounds the look at one account, for which a publisher is waiting.
const reviewLimit = 20 * time.Second

// review says what a newly published blueprint would lack in a run, and readies the fast path for it.
func (w *worker) review(ctx context.Context, job *river.Job[store.ReviewJob]) error {
	bp, err := w.service.Blueprint(ctx, job.Args.Digest)
	if err != nil {
		return err
	}
	lacks, err := w.program.CheckMirror(bp.Files, w.clouds.Of(bp.Vendor()).Dialect())
	if err != nil {
		return err
	}
	var warnings []string
	for _, lack := range lacks {
		warnings = append(warnings, fmt.Sprintf("No run can use the provider %s: %s. %s", lack.Name, lack.Problem, lack.Remedy))
	}
	accounts := w.config.AccountsIn(bp.Vendor())
	if len(accounts) == 0 {
		warnings = append(warnings, "No account is in "+bp.Vendor().Name+", so nobody can use the blueprint yet.")
	}
	for _, name := range accounts {
		sentences, err := unmanageable(ctx, w.config, w.clouds, name, bp)
		if err != nil {
			w.log.Warn("an account's rights could not be checked", "account", name, "error", err)
			sentences = []string{"Its rights could not be checked. rigger doctor says why."}
		}
		for _, sentence := range sentences {
			warnings = append(warnings, "Account "+name+": "+sentence)
		}
	}
	if err := w.service.Store.SaveReview(ctx, bp.Digest, warnings); err != nil {
		return err
	}
	w.warm(ctx, bp)
	return nil
}

// unmanageable says which services of some blueprints an account's role cannot manage.
func unmanageable(ctx context.Context, c *config.Config, clouds cloud.Clouds, account string, blueprints ...*blueprint.Blueprint) (sentences []string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, reviewLimit)
	defer cancel()
	vendor := clouds.Of(c.Accounts[account].Vendor())
	dialect := vendor.Dialect()
	target := cloud.Target{AccountID: c.Accounts[account].ID, Region: regionsOf(c.Defaults, c.Owners, dialect.Vendor)[0]}
	session, err := vendor.Connect(ctx, target, cloud.Access{Account: c.Accounts[account], Name: "rigger-review"}, reviewLimit)
	if err != nil {
		return nil, err
	}
	checker, ok := session.(cloud.RightsChecker)
	for i := 0; ok && err == nil && i < len(blueprints); i++ {
		var found []string
		found, err = checker.Unmanageable(ctx, slices.DeleteFunc(blueprints[i].ResourceTypes(), func(kind string) bool { return !dialect.Holds(kind) }))
		if len(blueprints) > 1 && len(found) > 0 {
			found = []string{blueprints[i].Name + ": " + strings.Join(found, " ")}
		}
		sentences = append(sentences, found...)
	}
	return sentences, errors.Join(err, session.Close(ctx))
}
