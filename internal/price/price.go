// Package price estimates what objects in a cloud cost a month, at list prices.
package price

import (
	"bytes"
	"embed"
	"encoding/csv"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rigger/rigger/internal/resource"
)

// HoursPerMonth is the figure that the clouds use.
const HoursPerMonth = 730

// lists are named after a cloud's home region. A row is an item and its price in USD, an hour unless it says month, with
// its date and source. Those of us-east-1.csv are on-demand Linux prices on 2026-07-20, from aws/karpenter-provider-aws.
//
//go:embed *.csv
var lists embed.FS

// Table holds hourly prices by region and item. An item with no colon in it is an instance type. It never changes, so goroutines can share it.
type Table struct {
	hourly map[string]map[string]float64
}

var shipped = sync.OnceValue(func() *Table {
	table := new(Table)
	for _, vendor := range resource.Vendors {
		hourly := map[string]float64{}
		names, _ := fs.Glob(lists, vendor.HomeRegion+"*")
		for _, name := range names {
			text, _ := lists.ReadFile(name)
			rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
			for i := 1; err == nil && i < len(rows); i++ {
				if hourly[rows[i][0]], err = strconv.ParseFloat(rows[i][1], 64); slices.Contains(rows[i], "month") {
					hourly[rows[i][0]] /= HoursPerMonth
				}
			}
			if err != nil {
				panic(fmt.Errorf("reading the embedded prices: %w", err))
			}
		}
		table = table.With(vendor.HomeRegion, hourly)
	}
	return table
})

// Shipped returns the prices that are built into the program.
func Shipped() *Table {
	return shipped()
}

// With returns a copy of t with newer prices for one region. Types that hourly lacks keep their price. AWS lists
// zero for types that are not sold on demand, so zero counts as no price.
func (t *Table) With(region string, hourly map[string]float64) *Table {
	region = resource.Fold(region)
	prices := map[string]float64{}
	maps.Copy(prices, t.hourly[region])
	for name, usd := range hourly {
		if usd > 0 && !math.IsInf(usd, 0) {
			prices[resource.Fold(name)] = usd
		}
	}
	next := &Table{hourly: map[string]map[string]float64{}}
	maps.Copy(next.hourly, t.hourly)
	next.hourly[region] = prices
	return next
}

// Monthly returns the cost of running an instance for 730 hours, to the cent, or nil if the price is unknown.
func (t *Table) Monthly(vendor *resource.Vendor, region, instanceType string) *resource.Cost {
	return t.monthly(vendor, region, instanceType, 1)
}

func (t *Table) monthly(vendor *resource.Vendor, region, item string, quantity float64) *resource.Cost {
	item = resource.Fold(item)
	usd, exact := t.hourly[resource.Fold(region)][item]
	if !exact {
		usd = t.hourly[vendor.HomeRegion][item]
	}
	if usd == 0 {
		return nil
	}
	return &resource.Cost{MonthlyUSD: cents(usd * quantity * HoursPerMonth), Approximate: !exact}
}

// cents rounds half a cent up, whichever way the binary fraction has fallen.
func cents(usd float64) float64 { return math.Round(usd*100+1e-6) / 100 }

func isMachine(item string) bool { return resource.Charge{Item: item}.IsMachine() }

// Price returns charges with the table's prices.
func (t *Table) Price(vendor *resource.Vendor, charges []resource.Charge) []resource.Charge {
	charges = slices.Clone(charges)
	for i := range charges {
		charge := &charges[i]
		switch cost := t.monthly(vendor, charge.Region, charge.Item, charge.Quantity); {
		case charge.Item == "":
		case cost != nil:
			charge.Basis, charge.MonthlyUSD, charge.Approximate = resource.ListPrice, cost.MonthlyUSD, cost.Approximate
		case isMachine(charge.Item) || strings.HasPrefix(charge.Item, "rds:") || strings.HasPrefix(charge.Item, "cache:"):
			charge.Basis = resource.PriceUnknown
		default:
			charge.Basis = resource.NotPriced
		}
	}
	return charges
}

// Beside sums what priced charges come to apart from the instances, and returns those whose price is unknown.
func Beside(charges []resource.Charge) (sum resource.Cost, unknown []resource.Charge) {
	for _, charge := range charges {
		if isMachine(charge.Item) {
			continue
		}
		if charge.Basis == resource.PriceUnknown {
			unknown = append(unknown, charge)
		}
		sum.MonthlyUSD = cents(sum.MonthlyUSD + charge.MonthlyUSD)
		sum.Approximate = sum.Approximate || charge.Approximate
		if !charge.WhileRunning {
			sum.StoppedUSD = cents(sum.StoppedUSD + charge.MonthlyUSD)
		}
	}
	return sum, unknown
}

// Total adds priced charges to the cost of a resource's instances, if it has any. It is nil where a figure would
// mislead: a machine, database or cache has no price, or all that is billed is billed in other ways.
func Total(hasInstances bool, instances *resource.Cost, charges []resource.Charge) *resource.Cost {
	sum, unknown := Beside(charges)
	free := len(charges) > 0 && !slices.ContainsFunc(charges, func(charge resource.Charge) bool { return charge.Basis != resource.Free })
	switch {
	case unknown != nil, hasInstances && instances == nil, !hasInstances && sum.MonthlyUSD == 0 && !free:
		return nil
	case !hasInstances:
		return &resource.Cost{MonthlyUSD: sum.MonthlyUSD, Approximate: sum.Approximate}
	}
	sum.MonthlyUSD = cents(instances.MonthlyUSD + sum.MonthlyUSD)
	sum.Approximate = sum.Approximate || instances.Approximate
	return &sum
}

// Types returns, in order of name, the instance types that have a price in any region of a cloud.
func (t *Table) Types(vendor *resource.Vendor) (types []string) {
	for _, region := range vendor.Among(slices.Collect(maps.Keys(t.hourly))) {
		types = slices.AppendSeq(types, maps.Keys(t.hourly[region]))
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(types))), func(item string) bool { return !isMachine(item) })
}
