package adoption

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

// survey gives fn a look at one site, through a session there.
func (f Finder) survey(ctx context.Context, session cloud.Session, site store.Site, fn func(*inventory.Survey) error) error {
	vendor := f.Clouds.In(site.Region)
	dialect := vendor.Dialect()
	surveyor, ok := session.(cloud.Surveyor)
	if !ok {
		return resource.Errorf(resource.CodeNotAdoptable, "Rigger cannot describe objects in %s.", dialect.Name)
	}
	provider := vendor.Provider(cloud.Target{AccountID: site.AccountID, Region: site.Region}, cloud.Labels{})
	where := identity.Site{Partition: dialect.Partition(site.Region), Table: identity.Builtin}
	where.Account, where.Region = site.AccountID, site.Region
	return f.Read(ctx, provider, session.Credentials(), func(reader cloud.Reader) error {
		s := &inventory.Survey{Reader: reader, Vendor: dialect.Vendor, Conventions: dialect.Conventions, Claim: f.claim, ImportID: func(objectType string, values map[string]any) string {
			return where.LookupOf(identity.Object{Type: objectType, Values: values}).ID
		}}
		if err := s.Begin(ctx, surveyor); err != nil {
			return err
		}
		return fn(s)
	})
}

// claim leaves out the objects that a resource has, by their tags or by its state.
func (f Finder) claim(ctx context.Context, objects []*inventory.Object) error {
	var ids, keys []string
	for _, object := range objects {
		ids, keys = append(ids, object.Tags[resource.TagID]), append(keys, inventory.Key(object.Values))
	}
	taggers, tagErr := f.Service.Store.Taggers(ctx, ids)
	holds, holdErr := f.Service.Store.Holds(ctx, keys)
	holders := map[string]string{}
	for _, hold := range holds {
		holders[hold.Key] = hold.Name
	}
	for i, object := range objects {
		reason, ours := whose(resource.VendorOfType(object.Type).Labels, object.Tags, taggers)
		if holder := holders[keys[i]]; holder != "" {
			reason, ours = belongsTo(holder), true
		}
		if reason != "" && (object.Exclusion == nil || !object.Exclusion.Hidden) {
			object.Exclusion, object.Managed = &cloud.Exclusion{Reason: reason}, ours
		}
	}
	return errors.Join(tagErr, holdErr)
}

// Refusal says why some objects that a plan would take in must not be adopted, or returns "".
func (f Finder) Refusal(ctx context.Context, dialect *cloud.Dialect, session cloud.Session, planned []cloud.Existing) (string, error) {
	surveyor, ok := session.(cloud.Surveyor)
	if !ok || !slices.ContainsFunc(planned, func(object cloud.Existing) bool {
		return dialect.Conventions.Identity.MatchString(object.Type)
	}) {
		return "", nil
	}
	exclusions, err := surveyor.Exclusions(ctx)
	for _, object := range planned {
		found := &inventory.Object{Type: object.Type, ID: object.Text("id"), Values: object.Attributes}
		if exclusion := inventory.Excluded(dialect.Conventions, exclusions, found); exclusion != nil && dialect.Conventions.Identity.MatchString(object.Type) {
			return object.Address + ": " + exclusion.Reason, nil
		}
	}
	return "", err
}

// unlisted gathers the types that could not be listed, by the cause.
func (f Finder) unlisted(known []resource.Unlisted, gaps map[string]error) []resource.Unlisted {
	for _, objectType := range slices.Sorted(maps.Keys(gaps)) {
		reason := "The service did not answer as the provider expects."
		if cause, ok := errors.AsType[*resource.Error](gaps[objectType]); ok && cause.Code == f.Clouds.Of(resource.VendorOfType(objectType)).Dialect().Denied {
			reason = "The account's role may not read them."
		}
		at := slices.IndexFunc(known, func(u resource.Unlisted) bool { return u.Reason == reason })
		if at < 0 {
			at, known = len(known), append(known, resource.Unlisted{Reason: reason})
		}
		known[at].Types = slices.Compact(slices.Sorted(slices.Values(append(known[at].Types, objectType))))
	}
	return known
}

// takeStock lists the objects of a scan's types at one site.
func (s *scanning) takeStock(ctx context.Context, session cloud.Session, site store.Site) error {
	return s.survey(ctx, session, site, func(survey *inventory.Survey) error {
		objects, err := survey.All(ctx, typesIn(survey.Vendor, s.scan.Types))
		if err != nil {
			return err
		}
		stock := store.Stock{Site: site, Unread: slices.Collect(maps.Keys(survey.Gaps))}
		for _, object := range objects {
			if object.Exclusion == nil || !object.Exclusion.Hidden {
				stock.Found = append(stock.Found, discoveryOf(site, object))
			}
		}
		for objectType, gap := range survey.Gaps {
			s.log.Debug("a type could not be listed", "type", objectType, "region", site.Region, "error", gap)
			if slices.Contains(s.scan.Types, objectType) {
				s.note(site.AccountID, site.Region, gap)
			}
		}
		s.stocks, s.scan.Unlisted = append(s.stocks, stock), s.unlisted(s.scan.Unlisted, survey.Gaps)
		return nil
	})
}

func discoveryOf(site store.Site, object *inventory.Object) *resource.Discovery {
	d := &resource.Discovery{
		AccountID: site.AccountID, Region: site.Region, Type: object.Type, CloudID: object.ID, Key: inventory.Key(object.Values),
		Name: cmp.Or(object.Title(), object.ID), Tags: object.Tags, Managed: object.Managed, SeenAt: service.Now(),
	}
	if !object.Global {
		d.Site = site.Region
	}
	if whole := object.Whole(); whole != object {
		d.PartOf = whole.ID
	}
	if object.Exclusion != nil {
		d.Skipped = object.Exclusion.Reason
		return d
	}
	for _, part := range object.WithParts()[1:] {
		if part.Exclusion == nil {
			d.Parts++
		}
	}
	return d
}
