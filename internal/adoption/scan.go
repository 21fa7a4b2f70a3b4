package adoption

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Concerns reports whether a scan could find anything in a cloud.
func Concerns(scan *resource.Scan, vendor *resource.Vendor) bool {
	return len(vendor.Among(scan.Regions)) > 0 && (scan.Types == nil || len(typesIn(vendor, scan.Types)) > 0)
}

// scan reads an account that it concerns. It notes in the scan where it fails, and goes on with the rest.
func (f Finder) scan(ctx context.Context, account config.Account, scan *resource.Scan) (stocks []resource.Stock) {
	vendor := account.Vendor()
	wanted := vendor.Among(scan.Regions)
	home := vendor.HomeRegion
	// Unlike the first in the alphabet, that region cannot be switched off.
	if len(wanted) > 0 && !slices.Contains(wanted, home) {
		home = wanted[0]
	}
	err := f.visit(ctx, account, home, func(at site) error {
		enabled, err := at.session.EnabledRegions(ctx)
		if err != nil {
			return err
		}
		for _, region := range route(enabled, wanted, home) {
			stock, err := f.takeStock(ctx, at.in(region), scan)
			if err != nil {
				f.note(scan, account.ID, region, err)
				continue
			}
			stocks = append(stocks, stock)
		}
		return nil
	})
	if err != nil {
		f.note(scan, account.ID, "", err)
	}
	return stocks
}

// route orders the regions to read. What is in no region is filed under the last, which is best the home region.
func route(enabled, wanted []string, home string) (regions []string) {
	for _, region := range enabled {
		if region != home && slices.Contains(wanted, region) {
			regions = append(regions, region)
		}
	}
	if slices.Contains(enabled, home) {
		regions = append(regions, home)
	}
	return regions
}

// typesIn returns those of a scan's types that a cloud could have.
func typesIn(vendor *resource.Vendor, types []string) []string {
	return slices.DeleteFunc(slices.Clone(types), func(objectType string) bool {
		return objectType != resource.AllTypes && resource.VendorOfType(objectType) != vendor
	})
}

func (f Finder) note(scan *resource.Scan, accountID, region string, err error) {
	f.Log.Warn("scanning", "account", accountID, "region", region, "error", err)
	failure := resource.ScanFailure{AccountID: accountID, Region: region, Error: classified(err)}
	scan.Failures = append(scan.Failures, failure)
}

// takeStock lists what a scan asks for at one site.
func (f Finder) takeStock(ctx context.Context, at site, scan *resource.Scan) (resource.Stock, error) {
	objects, gaps, err := f.find(ctx, at, scan.Types)
	if err != nil {
		return resource.Stock{}, err
	}
	stock := resource.Stock{AccountID: at.AccountID, Region: at.Region, Unread: slices.Sorted(maps.Keys(gaps))}
	for _, object := range objects {
		if !object.Hidden() {
			stock.Found = append(stock.Found, discoveryOf(at, object))
		}
	}
	for _, objectType := range stock.Unread {
		f.Log.Debug("a type could not be listed", "type", objectType, "region", at.Region, "error", gaps[objectType])
		if slices.Contains(scan.Types, objectType) {
			f.note(scan, at.AccountID, at.Region, gaps[objectType])
		}
	}
	scan.Unlisted = f.unlisted(scan.Unlisted, gaps)
	return stock, nil
}

// find returns the objects of some types and, by type, why some may be missing. Without types, it returns the unmanaged
// objects that a shipped blueprint fits.
func (f Finder) find(
	ctx context.Context, at site, types []string,
) (objects []*inventory.Object, gaps map[string]error, err error) {
	if types == nil {
		objects, err = f.fitting(ctx, at, "", "", f.Blueprints.Get)
		return slices.DeleteFunc(objects, func(object *inventory.Object) bool { return object.Managed }), nil, err
	}
	err = f.survey(ctx, at, func(survey *inventory.Survey) (err error) {
		objects, err = survey.All(ctx, typesIn(survey.Vendor, types))
		gaps = survey.Gaps
		return err
	})
	return objects, gaps, err
}

func discoveryOf(at site, object *inventory.Object) *resource.Discovery {
	d := &resource.Discovery{
		AccountID: at.AccountID, Region: at.Region, CloudID: object.ID, Tags: object.Tags, Managed: object.Managed,
		SeenAt: time.Now().UTC(),
	}
	if fit := object.Fit; fit != nil {
		d.Blueprint, d.Inputs, d.Stopped, d.Key = fit.Blueprint, fit.Inputs, fit.Stopped, object.ID
	} else {
		d.Type, d.Name, d.Key = object.Type, cmp.Or(object.Title(), object.ID), inventory.Key(object.Values)
	}
	if !object.Global {
		d.Site = at.Region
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
