package statefile

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Lowered is a state that was rewritten for an older version of a provider.
type Lowered struct {
	Data []byte
	// Kept has the addresses of that provider's objects, each with the region that the object names, if any.
	Kept map[string]string
	// Unknown are the addresses of a type that the older version lacks.
	Unknown []string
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
	lowered.Kept = map[string]string{}
	for _, entry := range file.managed() {
		if !belongsTo(entry, source) {
			continue
		}
		layout, known := layouts[cloud.Text(entry, "type")]
		vendor := resource.VendorOfType(cloud.Text(entry, "type"))
		for _, item := range listAt(entry, "instances") {
			instance, _ := item.(map[string]any)
			lowered.Kept[addressOf(entry, instance)] = vendor.RegionOf(instance["attributes"], "")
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

// twinOf returns what the document has for the same object in a given layout, or nil. The object may have moved since.
// But several can share an id, as random passwords do, and then only the address tells them apart.
func (d document) twinOf(entry, instance map[string]any, layout uint64) any {
	var twins []any
	for _, other := range d.managed() {
		for _, candidate := range listAt(other, "instances") {
			if other["type"] != entry["type"] || layoutOf(candidate) != layout || !sameObject(candidate, instance) {
				continue
			}
			if addressOf(other, candidate) == addressOf(entry, instance) {
				return candidate
			}
			twins = append(twins, candidate)
		}
	}
	if len(twins) != 1 {
		return nil
	}
	return twins[0]
}

// sameObject goes by the ARN where both have one, since an id may be a name that another region has too.
func sameObject(a, b any) bool {
	a, b = cloud.Value(a, "attributes"), cloud.Value(b, "attributes")
	for _, name := range []string{"arn", "id"} {
		if cloud.Text(a, name) != "" && cloud.Text(b, name) != "" {
			return cloud.Text(a, name) == cloud.Text(b, name)
		}
	}
	return false
}

// lower rewrites one object. A provider passes over the attributes that it does not know, and finds an identity anew.
func lower(instance map[string]any, twin any, layout uint64) {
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
	earlier, _ := cloud.Value(twin, "attributes").(map[string]any)
	for name, was := range earlier {
		is, has := attributes[name]
		retyped := is != nil && was != nil && reflect.TypeOf(is) != reflect.TypeOf(was)
		// Another layout may name the same object by another kind of id.
		if !has || retyped && relaid || name == "id" && relaid {
			attributes[name] = was
			keepMarks(instance, twin, name)
		}
	}
}

// keepMarks keeps secret what was secret in an attribute that an object has from its twin.
func keepMarks(instance map[string]any, twin any, attribute string) {
	const marks = "sensitive_attributes"
	paths, _ := cloud.Value(twin, marks).([]any)
	for _, path := range paths {
		steps, _ := path.([]any)
		if len(steps) > 0 && cloud.Text(steps[0], "value") == attribute {
			instance[marks] = append(listAt(instance, marks), path)
		}
	}
}
