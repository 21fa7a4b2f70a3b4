package worker

import (
	"cmp"
	"context"
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// Snapshots is one of the Errands.
func (w *Worker) Snapshots(
	ctx context.Context, site work.Site, objectType string, origins []string,
) (found []resource.Backup, err error) {
	err = w.visit(ctx, site, func(session cloud.Session) (err error) {
		restorer, ok := session.(cloud.Restorer)
		if ok {
			found, err = restorer.Snapshots(ctx, objectType, origins)
		}
		return err
	})
	return found, err
}

// checkRestores refuses a plan that cannot make an object from its snapshot. Terraform would find that out only after
// it has made the rest, and deleted the object's predecessor.
func (p *proposal) checkRestores(ctx context.Context) error {
	for _, change := range p.planned.Raw.ResourceChanges {
		if !makes(change) {
			continue
		}
		if err := p.refuseEmptying(change); err != nil {
			return err
		}
		if err := p.checkRestore(ctx, change); err != nil {
			return err
		}
	}
	return nil
}

func makes(change *tfjson.ResourceChange) bool {
	return change.Mode == tfjson.ManagedResourceMode && slices.Contains(change.Change.Actions, tfjson.ActionCreate)
}

func (p *proposal) checkRestore(ctx context.Context, change *tfjson.ResourceChange) error {
	name := resource.SnapshotOf(change.Type, change.Change.After)
	if name == "" {
		return nil
	}
	region := p.dialect.RegionOf(change.Change.After, p.wanted.Region)
	account := p.planned.Elsewhere[change.Address]
	restorer, ok := p.sessionIn(account).Region(region).(cloud.Restorer)
	if !ok {
		return nil
	}
	found, err := restorer.CheckRestore(ctx, change)
	switch {
	case err != nil:
		return err
	case found == nil && p.takesSnapshot(name):
	case found == nil:
		return resource.Errorf(resource.CodeUnrestorable, "%s has no snapshot %.300q in %s. Nothing was changed.",
			p.dialect.Account(cmp.Or(account, p.wanted.AccountID)), name, region).
			WithHint("rigger snapshots lists a database's own. One in another account or region must first be shared "+
				"with this one, or copied to it. For an empty %s, name none.", change.Type)
	case found.CreatedAt != nil:
		p.runLog.Infof("%s gets the data of the snapshot %s, as it was at %s.", change.Address, found.Name,
			found.CreatedAt.UTC().Format(time.RFC3339))
	}
	return nil
}

// takesSnapshot reports whether the plan itself makes a snapshot with a name.
func (p *proposal) takesSnapshot(name string) bool {
	return slices.ContainsFunc(p.planned.Raw.ResourceChanges, func(change *tfjson.ResourceChange) bool {
		return makes(change) && p.dialect.Naming.IsCopy(change.Type) &&
			slices.Contains(cloud.Texts(change.Change.After), name)
	})
}

// refuseEmptying keeps a restored object when its snapshot is only taken out of the inputs. Those that the snapshot has
// overruled come into force then, and may call for a new, empty object.
func (p *proposal) refuseEmptying(change *tfjson.ResourceChange) error {
	input := p.blueprint.SnapshotInput()
	if input == nil || input.SnapshotOf != change.Type || !change.Change.Actions.Replace() {
		return nil
	}
	if cloud.Text(p.Resource.Inputs, input.Name) == "" || cloud.Text(p.wanted.Inputs, input.Name) != "" {
		return nil
	}
	if !p.Resource.Applied || len(change.Change.ReplacePaths) == 0 {
		return nil
	}
	return resource.Errorf(resource.CodeUnrestorable,
		"Without %s, %s would be replaced by an empty one, for its %s. Nothing was changed.",
		input.Name, change.Address, resource.Few(cloud.Texts(change.Change.ReplacePaths))).
		WithHint("Keep %s, or give the other inputs the values that the snapshot brought.", input.Name)
}
