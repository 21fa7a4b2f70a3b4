package errand

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/work"
)

// quote is one account's answer.
type quote struct {
	hourly map[string]float64
	err    error
}

// Prices returns those of a region's instance types by the hour, or nil if its cloud tells none.
//
// They are the same for everyone, and every account's reviews and quotas go by them. So no pool may lower them alone:
// once there is one, each account must answer, and the highest price counts.
func (d Desk) Prices(ctx context.Context, region string) (map[string]float64, error) {
	cfg := d.Service.Config
	accounts := slices.DeleteFunc(cfg.EachAccount(), func(account config.Account) bool {
		return account.Vendor() != cfg.CloudWith(region)
	})
	pooled, err := d.Service.Store.HasPools(ctx)
	if err != nil || len(accounts) == 0 {
		return nil, err
	}
	if !pooled {
		accounts = accounts[:1]
	}
	return highest(eachAtOnce(accounts, func(account config.Account) (q quote) {
		q.hourly, q.err = ask[map[string]float64](ctx, d, account, "Prices", work.Site{Account: account, Region: region})
		return q
	}))
}

// highest keeps the types that every quote has.
func highest(quotes []quote) (hourly map[string]float64, err error) {
	hourly = quotes[0].hourly
	for _, q := range quotes {
		err = errors.Join(err, q.err)
		maps.DeleteFunc(hourly, func(instanceType string, _ float64) bool {
			_, quoted := q.hourly[instanceType]
			return !quoted
		})
		for instanceType := range hourly {
			hourly[instanceType] = max(hourly[instanceType], q.hourly[instanceType])
		}
	}
	return hourly, err
}
