package identity

import (
	"maps"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// Table says how to identify and find each type. Recovery looks for an object by it, and a create is checked by it.
// Of two rows whose ARNs look alike, the first counts.
type Table []resource.Kind

// Builtin is what Rigger knows without a manifest.
var Builtin = func() (table Table) {
	for _, vendor := range resource.Vendors {
		table = append(table, vendor.Kinds...)
	}
	return table
}()

// Of returns the row of a type. It says nothing if the table has none.
func (t Table) Of(objectType string) resource.Kind {
	for i := range t {
		if t[i].Type == objectType {
			return t[i]
		}
	}
	return resource.Kind{Type: objectType}
}

// Identify returns the type and the import id of the object with an ARN. Both are empty if no row fits.
func (t Table) Identify(text string) (objectType, importID string) {
	full, ok := parseARN(text)
	if !ok || full.service == "" || full.resource == "" {
		return "", ""
	}
	resourceType, name := "", full.resource
	if i := strings.IndexAny(name, "/:"); i >= 0 {
		resourceType, name = name[:i], strings.TrimSuffix(name[i+1:], ":*")
	}
	for _, kind := range t {
		if kind.Service != full.service || kind.ResourceType != resourceType {
			continue
		}
		switch kind.ImportID {
		case resource.ImportARN:
			return kind.Type, text
		case resource.ImportName:
			return kind.Type, name
		}
		return kind.Type, LastSegment(name)
	}
	return "", ""
}

// LastSegment returns what follows the last slash or colon of a name.
func LastSegment(name string) string { return name[strings.LastIndexAny(name, "/:")+1:] }

// Site is what an import id may be made of beside an object's arguments.
type Site struct {
	Place
	Partition string
	Table     Table
}

// LookupOf returns how the table asks for the object that some arguments make. Its ID is empty if they do not tell.
func (s Site) LookupOf(planned Object) Lookup {
	values := map[string]any{}
	maps.Copy(values, planned.Values)
	values["account"], values["partition"] = s.Account, s.Partition
	values["region"] = resource.VendorOfType(planned.Type).RegionOf(planned.Values, s.Region)

	template := s.Table.Of(planned.Type).ID
	lookup := lookupBy(planned, argumentsIn(template))
	lookup.ID = fill(template, values)
	return lookup
}
