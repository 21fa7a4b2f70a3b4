package statefile

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
)

// Lowered is a state that was rewritten for an older version of a provider.
type Lowered struct {
	Data []byte
	// Kept are the addresses of that provider's objects, and Unknown those of a type that the older version lacks.
	Kept, Unknown []string
}

// Lower returns the next version of a state, in which the objects of one provider are as an older version of it reads
// them. layouts has that version's schema version of each type.
//
// Every object stays, with the values that it has now, since some, such as a password, can be read from nowhere else.
// earlier, which may be nil, is a state that the older version wrote. It supplies what the newer one has dropped.
func Lower(current, earlier []byte, source string, layouts map[string]uint64) (lowered Lowered, err error) {
	file, err := decode(current)
	if err != nil {
		return lowered, err
	}
	before, err := decode(earlier)
	if err != nil {
		return lowered, err
	}
	// The next plan reads the data sources anew.
	file["resources"] = slices.DeleteFunc(listAt(file, "resources"), func(entry any) bool {
		return belongsTo(entry, source) && cloud.Text(entry, "mode") != "managed"
	})
	for _, entry := range file.managed() {
		if !belongsTo(entry, source) {
			continue
		}
		layout, known := layouts[cloud.Text(entry, "type")]
		for _, item := range listAt(entry, "instances") {
			instance, _ := item.(map[string]any)
			lowered.Kept = append(lowered.Kept, addressOf(entry, instance))
			if !known {
				lowered.Unknown = append(lowered.Unknown, addressOf(entry, instance))
				continue
			}
			lower(instance, before.twinOf(entry, instance, layout), layout)
		}
	}
	lowered.Data, err = file.next()
	return lowered, err
}

func belongsTo(entry any, source string) bool {
	found := providerAddress.FindStringSubmatch(cloud.Text(entry, "provider"))
	return found != nil && found[1] == source
}

func layoutOf(instance any) uint64 {
	number, _ := cloud.Value(instance, "schema_version").(json.Number)
	layout, _ := number.Int64()
	return uint64(max(layout, 0))
}

// twinOf returns the attributes that the document has for the same object in a given layout, or nil. The object may
// have moved since. But several can share an id, as random passwords do, and then only the address tells them apart.
func (d document) twinOf(entry, instance map[string]any, layout uint64) map[string]any {
	var twins []map[string]any
	for _, other := range d.managed() {
		for _, candidate := range listAt(other, "instances") {
			attributes, _ := cloud.Value(candidate, "attributes").(map[string]any)
			same := agree(attributes, instance["attributes"], "arn") || agree(attributes, instance["attributes"], "id")
			if other["type"] != entry["type"] || layoutOf(candidate) != layout || !same {
				continue
			}
			if addressOf(other, candidate) == addressOf(entry, instance) {
				return attributes
			}
			twins = append(twins, attributes)
		}
	}
	if len(twins) != 1 {
		return nil
	}
	return twins[0]
}

func agree(a, b any, attribute string) bool {
	return cloud.Text(a, attribute) != "" && cloud.Text(a, attribute) == cloud.Text(b, attribute)
}

// lower rewrites one object. A provider passes over the attributes that it does not know, and finds an identity anew.
func lower(instance, twin map[string]any, layout uint64) {
	delete(instance, "identity")
	delete(instance, "identity_schema_version")
	relaid := layoutOf(instance) > layout
	if relaid {
		instance["schema_version"] = layout
	}
	attributes, ok := instance["attributes"].(map[string]any)
	if !ok {
		return
	}
	for name, was := range twin {
		is, has := attributes[name]
		retyped := is != nil && was != nil && reflect.TypeOf(is) != reflect.TypeOf(was)
		// Another layout may name the same object by another kind of id.
		if !has || retyped && relaid || name == "id" && relaid {
			attributes[name] = was
		}
	}
}
