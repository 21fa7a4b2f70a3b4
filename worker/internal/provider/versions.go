package provider

// schemaVersion is the field of a type's schema that counts the changes to its layout in a state.
const schemaVersion field = 1

// Versions returns, for each resource type, the newest layout of its state that the provider can read.
func (s Schema) Versions() map[string]uint64 {
	versions := map[string]uint64{}
	for _, call := range calls {
		for name, schema := range schemasIn(s[call.describe], describeResources) {
			versions[name] = numberOf(schema, schemaVersion)
		}
	}
	return versions
}
