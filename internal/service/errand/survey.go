package errand

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Survey carries out a scan or an export. Its failures are part of its outcome. From each worker it takes only what
// concerns the account that the worker was asked about.
func (d Desk) Survey(ctx context.Context, errand *adoption.Errand) {
	if errand.Scan != nil {
		errand.Stocks = d.scan(ctx, errand.Scan)
		return
	}
	export := errand.Export
	accounts := d.Service.Config.EachAccount()
	at := slices.IndexFunc(accounts, func(account config.Account) bool { return account.ID == export.Selection.Account })
	if at < 0 {
		export.Error = resource.Invalid("account", "There is no account %.80q.", export.Selection.Account)
		return
	}
	done, err := ask[adoption.Errand](ctx, d, accounts[at], "Survey", accounts[at], errand)
	if err != nil || done.Export == nil {
		export.Error = causeOf(err)
		return
	}
	export.Files, export.Objects = done.Export.Files, done.Export.Objects
	export.Unlisted, export.Error = done.Export.Unlisted, done.Export.Error
}

// scan has all the accounts read at once.
func (d Desk) scan(ctx context.Context, scan *resource.Scan) (stocks []resource.Stock) {
	accounts := slices.DeleteFunc(d.Service.Config.EachAccount(), func(account config.Account) bool {
		return !adoption.Concerns(scan, account.Vendor())
	})
	parts := eachAtOnce(accounts, func(account config.Account) adoption.Errand {
		part, err := ask[adoption.Errand](ctx, d, account, "Survey", account, adoption.Errand{Scan: scan})
		if err != nil || part.Scan == nil {
			return adoption.Errand{Scan: &resource.Scan{Failures: []resource.ScanFailure{{Error: causeOf(err)}}}}
		}
		return part
	})
	for i, part := range parts {
		for _, failure := range part.Scan.Failures {
			failure.AccountID = accounts[i].ID
			scan.Failures = append(scan.Failures, failure)
		}
		for _, unlisted := range part.Scan.Unlisted {
			scan.Unlisted = resource.WithUnlisted(scan.Unlisted, unlisted.Reason, unlisted.Types...)
		}
		stocks = append(stocks, within(accounts[i].ID, part.Stocks)...)
	}
	return stocks
}

// within drops what some stocks say of any other account.
func within(accountID string, stocks []resource.Stock) []resource.Stock {
	stocks = slices.DeleteFunc(stocks, func(stock resource.Stock) bool { return stock.AccountID != accountID })
	for i := range stocks {
		stocks[i].Found = slices.DeleteFunc(stocks[i].Found, func(found *resource.Discovery) bool {
			return found == nil || found.AccountID != accountID
		})
	}
	return stocks
}

func causeOf(err error) *resource.Error {
	cause, known := errors.AsType[*resource.Error](err)
	if known {
		return cause
	}
	return resource.Errorf(resource.CodeUnavailable, "The scan was interrupted.").WithHint("Scan again.")
}

// eachAtOnce returns what fn makes of each account, in their order.
func eachAtOnce[T any](accounts []config.Account, fn func(config.Account) T) []T {
	results := make([]T, len(accounts))
	var running sync.WaitGroup
	for i, account := range accounts {
		running.Go(func() { results[i] = fn(account) })
	}
	running.Wait()
	return results
}
