package bulk

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
)

// retagOf is upgradeOf for a rollout of the required tags. It leaves the version, the providers and any drift alone.
func (v *survey) retagOf(ctx context.Context, res *resource.Resource) (*upgrade, error) {
	if res.Stack != "" && v.asked.Blueprint == "" {
		return nil, nil
	}
	last, err := v.failedBy(ctx, res)
	unfinished := last != nil && last.Options.Retag
	behind := v.Policy.TagsBehind(res)
	if err != nil || len(behind) == 0 && !unfinished {
		return nil, err
	}
	u := &upgrade{res: res}
	u.Name, u.Blueprint, u.Environment = res.Name, res.Blueprint, res.Environment
	u.From, u.FromLabel = res.BlueprintDigest, v.label(res.BlueprintDigest)
	u.To, u.ToLabel, u.Tags, u.Unfinished = u.From, u.FromLabel, behind, unfinished
	u.order = request.Order{
		Request: resource.Request{Action: resource.Apply, Name: res.Name}, ResourceID: res.ID, Narrow: true, Retag: true,
	}
	u.next, err = v.Catalog.BlueprintAt(ctx, v.q, res.BlueprintDigest)
	u.Skipped = v.obstacle(u)
	return u, err
}
