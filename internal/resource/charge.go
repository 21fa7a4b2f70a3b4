package resource

import "strings"

// Basis says how a charge is known.
type Basis string

// The kinds of Basis. PriceUnknown is that of a machine, database or cache whose size has no price.
const (
	ListPrice    Basis = "list_price"
	PriceUnknown Basis = "price_unknown"
	ByUse        Basis = "by_use"
	NotPriced    Basis = "not_priced"
	Free         Basis = "free"
)

// Charge is one thing that an object is billed for.
type Charge struct {
	Address    string  `json:"address"`
	What       string  `json:"what"`
	Basis      Basis   `json:"basis"`
	MonthlyUSD float64 `json:"monthly_usd,omitempty"`
	// Item is the key of its price, which is for one of Quantity in Region. It is empty if there is nothing to look up.
	Item        string  `json:"item,omitempty"`
	Quantity    float64 `json:"quantity,omitempty"`
	Region      string  `json:"region,omitempty"`
	Approximate bool    `json:"approximate,omitempty"`
	// WhileRunning marks what a stopped instance does not pay.
	WhileRunning bool `json:"while_running,omitempty"`
}

// IsMachine reports whether the charge is for an instance itself, whose item is its type.
func (c Charge) IsMachine() bool { return c.Item != "" && !strings.Contains(c.Item, ":") }
