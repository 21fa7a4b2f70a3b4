package adoption

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/adoption/generate"
	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// StartExport asks a worker to write a module for some objects. It changes nothing.
func StartExport(ctx context.Context, s *service.Service, caller resource.Caller, of resource.Selection) (_ *resource.Export, err error) {
	if err := service.RequireAdmin(caller); err != nil {
		return nil, err
	}
	if of.Region, err = resource.ParseChoice("region", of.Region, slices.Concat(s.Config.Regions(), s.Regions())); err != nil {
		return nil, err
	}
	if of.Types, err = resource.ParseTypes(of.Types); err != nil {
		return nil, err
	}
	if of.CloudID = strings.TrimSpace(of.CloudID); of.CloudID != "" && (len(of.Types) != 1 || of.Types[0] == resource.AllTypes) {
		return nil, resource.Invalid("type", "An id goes with exactly one type.")
	} else if of.Types == nil {
		of.Types = []string{resource.AllTypes}
	}
	account, err := accountNamed(s.Config, of)
	if err != nil {
		return nil, err
	}
	of.Account = account.ID
	export := &resource.Export{ID: uuid.NewString(), Selection: of, CreatedAt: service.Now()}
	detail := strings.TrimSpace(strings.Join(slices.Concat([]string{of.Account, of.Region}, of.Types, []string{of.CloudID}), " "))
	return export, s.Store.InTx(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.PutExport(ctx, export), tx.Enqueue(ctx, store.SurveyJob{ExportID: export.ID}),
			tx.Audit(ctx, caller, resource.AuditEntry{Action: "discovery.export", Detail: detail}))
	})
}

// accountNamed finds a selection's account by its name or id or, given neither, the default or the only one in its cloud.
func accountNamed(c *config.Config, of resource.Selection) (found config.Account, _ error) {
	vendor := resource.VendorOf(of.Region)
	names, typed := c.AccountsIn(vendor), cmp.Or(resource.Fold(of.Account), c.AccountOf(c.Defaults, vendor))
	if len(names) == 0 {
		return found, resource.Invalid("region", "%s is in %s, where no account is configured.", of.Region, vendor.Name)
	}
	for _, name := range names {
		switch account := c.Accounts[name]; {
		case typed != "" && (typed == resource.Fold(name) || typed == account.ID):
			return account, nil
		case typed == "" && found.ID == "":
			found = account
		case typed == "" && found.ID != account.ID:
			return found, resource.Invalid("account", "Name one of the accounts: %s.", strings.Join(names, ", "))
		}
	}
	if typed != "" {
		return found, resource.Invalid("account", "There is no account %.80q.", typed).WithHint("The accounts are %s.", strings.Join(names, ", "))
	}
	return found, nil
}

// Export finds an export. One that is overdue shows as failed, as a scan does.
func Export(ctx context.Context, s *service.Service, caller resource.Caller, id string) (*resource.Export, error) {
	if err := service.RequireAdmin(caller); err != nil {
		return nil, err
	}
	export, err := s.Store.Export(ctx, resource.Fold(id))
	if err != nil {
		return nil, service.Missing(err, "export", id)
	}
	if due := export.CreatedAt.Add(s.Config.Worker.PlanTimeout + scanGrace); export.FinishedAt == nil && service.Now().After(due) {
		export.FinishedAt, export.Error = &due, resource.Errorf(resource.CodeUnavailable, "No worker finished the export.").WithHint("Check that one is running, then try again.")
	}
	return export, nil
}

// RunExport carries an export out until its deadline, or until working ends.
func (f Finder) RunExport(ctx, working context.Context, id string, log *slog.Logger) error {
	export, err := f.Service.Store.Export(ctx, id)
	if err != nil {
		return err
	}
	limited, cancel := context.WithDeadline(working, export.CreatedAt.Add(f.Service.Config.Worker.PlanTimeout))
	defer cancel()
	account, err := accountNamed(f.Service.Config, export.Selection)
	if err == nil {
		err = f.Generate(limited, account, export)
	}
	if err != nil {
		log.Warn("exporting", "error", err)
		export.Error = classified(err)
	}
	return f.Keep(ctx, export)
}

// Keep stores an export as finished.
func (f Finder) Keep(ctx context.Context, export *resource.Export) error {
	export.FinishedAt = new(service.Now())
	return f.Service.Store.InTx(ctx, func(tx *store.Tx) error { return tx.PutExport(ctx, export) })
}

// Generate fills in an export. One of a single object fails unless that object is in the module.
func (f Finder) Generate(ctx context.Context, account config.Account, export *resource.Export) error {
	of, dialect := export.Selection, f.Clouds.Of(account.Vendor()).Dialect()
	return f.Clouds.Read(ctx, account, of.Region, f.Service.Config.Worker.PlanTimeout, func(session cloud.Session) error {
		return f.survey(ctx, session, store.Site{AccountID: account.ID, Region: of.Region}, func(survey *inventory.Survey) error {
			found, err := selected(ctx, survey, of)
			if err != nil {
				return err
			}
			skipped, err := leftOut(found, of)
			if err != nil {
				return err
			}
			wanted := slices.DeleteFunc(slices.Clone(found), func(object *inventory.Object) bool { return skipped[object] != "" })
			if len(wanted) > resource.MaxImports {
				return resource.Errorf(resource.CodeInvalid, "That is %d objects, and a module takes at most %d.", len(wanted), resource.MaxImports).WithHint("Choose fewer types.")
			}
			files, blocks, err := generate.Module(ctx, survey.Reader, dialect, wanted)
			if err != nil {
				return err
			}
			addresses := map[*inventory.Object]string{}
			for _, block := range blocks {
				addresses[block.Object], skipped[block.Object] = block.Address, block.Skipped
			}
			if of.CloudID != "" && addresses[found[0]] == "" {
				return resource.Errorf(resource.CodeNotAdoptable, "%s cannot be adopted. %s", of.CloudID, skipped[found[0]])
			}
			maps.Copy(files, generate.Standalone(dialect, cloud.Target{AccountID: account.ID, Region: of.Region}, blocks))
			export.Files, export.Unlisted, export.Objects = files, f.unlisted(nil, survey.Gaps), exported(found, addresses, skipped)
			return nil
		})
	})
}

func selected(ctx context.Context, survey *inventory.Survey, of resource.Selection) ([]*inventory.Object, error) {
	if of.CloudID == "" {
		found, err := survey.All(ctx, of.Types)
		for _, objectType := range of.Types {
			err = cmp.Or(err, survey.Gaps[objectType])
		}
		return found, err
	}
	found, err := survey.One(ctx, of.Types[0], of.CloudID)
	if err == nil && found == nil {
		err = resource.Errorf(cloud.CodeObjectNotFound, "Account %s has no %s %s in %s.", of.Account, of.Types[0], of.CloudID, of.Region).
			WithHint("Check the id, its letter case and the region.")
	}
	return found, err
}

// leftOut says why each object that is not to be in the module is not. What a person leaves out takes its parts along.
func leftOut(found []*inventory.Object, of resource.Selection) (map[*inventory.Object]string, error) {
	reasons := map[*inventory.Object]string{}
	for _, typed := range of.LeaveOut {
		var matched bool
		for _, object := range found {
			if object.Type == resource.Fold(typed) || object.ID == strings.TrimSpace(typed) {
				if matched = true; of.CloudID != "" && object == found[0] {
					continue // A bucket's settings have its id.
				}
				for _, part := range object.WithParts() {
					reasons[part] = "It was left out."
				}
			}
		}
		if !matched {
			return nil, resource.Invalid("leave_out", "No object that was found has the id or the type %.200q.", typed)
		}
	}
	for _, object := range found {
		if object.Exclusion != nil {
			reasons[object] = object.Exclusion.Reason
		}
	}
	return reasons, nil
}

func exported(found []*inventory.Object, addresses, skipped map[*inventory.Object]string) (objects []resource.ExportedObject) {
	for _, object := range found {
		entry := resource.ExportedObject{Type: object.Type, CloudID: object.ID, Address: addresses[object], Skipped: skipped[object]}
		if object.Parent != nil {
			entry.PartOf = object.Parent.ID
		}
		if object.Exclusion == nil || !object.Exclusion.Hidden {
			objects = append(objects, entry)
		}
	}
	return objects
}
