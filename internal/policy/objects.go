package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// AdmitObjects holds every object of a plan against the guardrails of the resource's scope, since a module can make of
// its inputs whatever it likes. As in Admit, a value that an object already has passes unless the resource arrives at
// a new owner. It returns the reasons for a review: limited values that only the apply will tell.
func (p *Policy) AdmitObjects(res *resource.Resource, arrives bool, objects []resource.Object) (review []string, err error) {
	for _, layer := range p.Layers(res.Scope()) {
		unsure, err := layer.admitObjects(res, arrives, objects)
		if err != nil {
			return nil, err
		}
		review = append(review, unsure...)
	}
	return review, nil
}

func (l Layer) admitObjects(res *resource.Resource, arrives bool, objects []resource.Object) (review []string, err error) {
	for _, object := range objects {
		had := traitsOf(object.Before)
		for _, has := range traitsOf(object.After) {
			if slices.Contains(had, has) && (!arrives || has.kind == resource.TagID || has.kind == resource.TagOwner) {
				continue
			}
			switch own := map[string]string{resource.TagID: res.ID, resource.TagOwner: res.Owner}[has.kind]; {
			case own != "" && has.value != own:
				return nil, denied("", "The plan has the tag %s in %s, and only Rigger sets that.", has.kind, object.Address).WithHint("Take it out of the inputs.")
			case has.kind == regionTrait && has.value != res.Region && !allows(orDefault(l.Regions, resource.Regions), has.value):
				return nil, atObject(object, notAllowed("", "region", l, has.value, orDefault(l.Regions, resource.Regions)))
			case has.kind == typeTrait && has.value != res.InstanceType && !allows(l.InstanceTypes, has.value):
				return nil, atObject(object, notAllowed("", "instance type", l, has.value, l.InstanceTypes))
			}
		}
		for _, limit := range []struct {
			attribute string
			set       bool
		}{{"region", len(l.Regions) > 0}, {"instance_type", len(l.InstanceTypes) > 0}} {
			if limit.set && object.Unknown[limit.attribute] == true {
				review = append(review, fmt.Sprintf("The %s of %s is known only after the apply.", limit.attribute, object.Address))
			}
		}
	}
	return review, nil
}

func atObject(object resource.Object, refusal *resource.Error) error {
	refusal.Message += fmt.Sprintf(" The plan has it in %s.", object.Address)
	return refusal
}

func orDefault(values, fallback []string) []string {
	if len(values) == 0 {
		return fallback
	}
	return values
}

// trait is a value that a guardrail is about. Its kind is one of these, or the key of one of Rigger's tags.
type trait struct{ kind, value string }

const (
	regionTrait = "region"
	typeTrait   = "instance_type"
)

func traitsOf(attributes map[string]any) (traits []trait) {
	// Deeper down, a region is mostly that of something which is only referred to.
	for _, path := range [][]string{{"region"}, {"replica", "region"}, {"replica", "region_name"}} {
		for _, region := range valuesAt(attributes, path) {
			if region != "" {
				traits = append(traits, trait{regionTrait, region})
			}
		}
	}
	return append(traits, nestedTraits("", attributes)...)
}

// nestedTraits looks at every depth, as disks, launch templates and scaling groups each have their own place for these.
func nestedTraits(name string, value any) (traits []trait) {
	switch value := value.(type) {
	case string:
		switch {
		case name == resource.TagID || name == resource.TagOwner:
			return []trait{{name, value}}
		case (name == "instance_type" || name == "instance_types") && instanceTypePattern.MatchString(value):
			return []trait{{typeTrait, value}}
		}
	case []any:
		for _, item := range value {
			traits = append(traits, nestedTraits(name, item)...)
		}
	case map[string]any:
		if key, ok := value["key"].(string); ok && (key == resource.TagID || key == resource.TagOwner) {
			traits = nestedTraits(key, value["value"])
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if tag := name == "tags" || name == "tags_all"; !tag || key == resource.TagID || key == resource.TagOwner {
				traits = append(traits, nestedTraits(key, value[key])...)
			}
		}
	}
	return traits
}
