// Package price estimates what an EC2 instance costs a month.
package price

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rigger/rigger/internal/resource"
)

const (
	hoursPerMonth = 730
	// baseRegion lends its prices to the regions that have none.
	baseRegion = "us-east-1"
)

// AWS's on-demand Linux prices in USD an hour on 2026-07-20, as listed by aws/karpenter-provider-aws.
//
//go:embed us-east-1.csv
var shippedCSV string

// Table holds hourly prices by region and instance type. It never changes, so goroutines can share it.
type Table struct {
	hourly map[string]map[string]float64
	types  []string
}

var shipped = sync.OnceValue(func() *Table {
	rows, err := csv.NewReader(strings.NewReader(shippedCSV)).ReadAll()
	if err != nil {
		panic(fmt.Errorf("reading the embedded prices: %w", err))
	}
	hourly := make(map[string]float64, len(rows))
	for _, row := range rows[1:] {
		if hourly[row[0]], err = strconv.ParseFloat(row[1], 64); err != nil {
			panic(fmt.Errorf("reading the embedded prices: %w", err))
		}
	}
	return new(Table).With(baseRegion, hourly)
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
	next.types = slices.AppendSeq(slices.Clone(t.types), maps.Keys(prices))
	slices.Sort(next.types)
	next.types = slices.Compact(next.types)
	return next
}

// Monthly returns the cost of running an instance for 730 hours, to the cent, or nil if the price is unknown.
func (t *Table) Monthly(region, instanceType string) *resource.Cost {
	instanceType = resource.Fold(instanceType)
	usd, exact := t.hourly[resource.Fold(region)][instanceType]
	if !exact {
		usd = t.hourly[baseRegion][instanceType]
	}
	if usd == 0 {
		return nil
	}
	return &resource.Cost{MonthlyUSD: math.Round(usd*hoursPerMonth*100) / 100, Approximate: !exact}
}

// Types returns, in order of name, the instance types that have a price in any region.
func (t *Table) Types() []string {
	return slices.Clone(t.types)
}
