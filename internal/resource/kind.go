package resource

// Kind says how the objects of one Terraform type are identified and found. Each cloud has its rows in vendors.yaml,
// and a blueprint's manifest may add to them.
type Kind struct {
	Type           string
	Identification `yaml:",inline"`
	// Prefix begins the id of each object, if the cloud can list them by tag under that prefix as soon as they exist.
	Prefix string
}

// Identification gives an object's import id: from its arguments before it exists, or from its ARN once it is listed.
type Identification struct {
	// ID follows from the arguments, {account}, {partition} and {region}, as {role}:{name} does. In {a|b} the first
	// that is set counts.
	ID string `yaml:"id"`
	// Service and ResourceType are as in arn:aws:SERVICE:region:account:RESOURCE_TYPE/id. A bucket's or a topic's ARN
	// has no resource type.
	Service      string `yaml:"service"`
	ResourceType string `yaml:"resource_type"`
	// ImportID is the part of that ARN which imports the object: last_segment, name or arn.
	ImportID string `yaml:"import_id"`
}

// The parts of an ARN that can serve as an import id.
const (
	// ImportLastSegment is what follows the last slash or colon. It is the default.
	ImportLastSegment = "last_segment"
	// ImportName is all that follows the resource type, for names that hold slashes.
	ImportName = "name"
	ImportARN  = "arn"
)

// FoundByTag reports whether an object of the kind is sure to show among those that carry its resource's tag.
func (k Kind) FoundByTag() bool { return k.Service != "" || k.Prefix != "" }
