package record

import (
	"context"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// render returns the managed files at a revision, with the providers of the last commit.
func (l *ledger) render(ctx context.Context, revision int) (repo.Files, error) {
	files, _, err := l.renderToCommit(ctx, revision, l.record.Providers)
	return files, err
}

// renderToCommit also names the files that may be run.
func (l *ledger) renderToCommit(
	ctx context.Context, revision int, providers resource.Providers,
) (files repo.Files, executable []string, _ error) {
	res, err := l.service.Ledger.At(ctx, l.service.Store.Queries, l.res, revision)
	if err != nil {
		return nil, nil, err
	}
	bp, err := l.service.Catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return nil, nil, err
	}
	// Plain Terraform goes on from the state of a released resource, so its files must agree with that.
	var data []byte
	released := res.Settled == resource.Released
	if released {
		data, err = l.service.Secrets.OpenState(ctx, res.ID, 0)
		if err != nil {
			return nil, nil, err
		}
	}
	state, err := statefile.Read(data)
	if err != nil {
		return nil, nil, err
	}
	res.Providers = providers
	files = repo.Render(res, res.Spec, bp, l.service.Config.Backstage.AppURL, l.service.Catalog.AliasRegions(bp, state),
		l.service.Catalog.Needs(bp, res.Vendor()))
	if released {
		files.KeepIgnoring(res.Ignore, l.service.Config.IgnoredTags())
		markSecretOutputs(files, bp, state)
	}
	return files, bp.Executable, nil
}

// markSecretOutputs marks the outputs that hold a secret without saying so, which Terraform refuses in a root module.
func markSecretOutputs(files repo.Files, bp *blueprint.Blueprint, state *statefile.State) {
	var unmarked []string
	for _, output := range bp.Outputs {
		if !output.Sensitive && state.Outputs[output.Name].Sensitive {
			unmarked = append(unmarked, output.Name)
		}
	}
	if unmarked != nil {
		files[blueprint.SecretsFile] = blueprint.MarkSensitive(nil, unmarked)
	}
}
