package inventory

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
)

// link says that the objects of a type are parts of those of another.
type link struct {
	// parent is the other type, and argument names the object.
	parent, argument string
}

var stemEnd = regexp.MustCompile(`_(ids?|arns?|names?|url)$`)

// Stem returns the end of the type that an argument names: security_group for security_group_id.
func Stem(conventions *cloud.Conventions, argument string) string {
	stem := stemEnd.ReplaceAllString(argument, "")
	return cmp.Or(conventions.Stems[stem], stem)
}

// linkOf reads from the schema whose part a type is: that of a type in its family which it must name. Of several, it is
// the one whose name is most like its own, so a role's attachment goes with the role and not with the policy.
func (s *Survey) linkOf(objectType string) (best link) {
	if known, ok := s.links[objectType]; ok {
		return known
	}
	arguments, _ := s.Reader.ListArguments(objectType)
	for _, field := range s.Reader.Schema(objectType) {
		if field.Required && field.Type.IsPrimitiveType() || field.Name == s.Conventions.Container && field.Optional {
			arguments = append(arguments, field.Name)
		}
	}
	for _, argument := range arguments {
		parent := s.typeNamed(objectType, argument)
		if parent != "" && (best.parent == "" || likeness(objectType, parent) >= likeness(objectType, best.parent)) {
			best = link{parent, argument}
		}
	}
	s.links[objectType] = best
	return best
}

// typeNamed returns the type in another's family that one of its arguments names, or "".
func (s *Survey) typeNamed(objectType, argument string) (named string) {
	stem, family := "_"+Stem(s.Conventions, argument), s.Conventions.Family(objectType)
	if strings.HasSuffix(objectType, stem) {
		return "" // It is the object's own name or content.
	}
	for _, other := range s.families[family] {
		_, short, _ := strings.Cut(other, "_")
		if "_"+short == stem || short == family+stem {
			return other
		}
		// A bare word counts only in a type that is very like the other.
		plausible := argument != "name" && stemEnd.MatchString(argument) || likeness(objectType, other) > 2
		closer := named == "" || likeness(objectType, other) > likeness(objectType, named)
		if strings.HasSuffix(other, stem) && plausible && closer {
			named = other
		}
	}
	return named
}

// likeness counts the words with which two types both begin.
func likeness(a, b string) (words int) {
	left, right := strings.Split(a, "_"), strings.Split(b, "_")
	for words < min(len(left), len(right)) && left[words] == right[words] {
		words++
	}
	return words
}

// partTypes lists the types whose objects can be parts of those of a type.
func (s *Survey) partTypes(objectType string) []string {
	family := slices.Clone(s.families[s.Conventions.Family(objectType)])
	return slices.DeleteFunc(family, func(other string) bool { return s.linkOf(other).parent != objectType })
}

// listArguments returns what a listing of a type needs to find the parts of an object.
func (s *Survey) listArguments(objectType string, parent *Object) map[string]any {
	arguments := map[string]any{}
	required, _ := s.Reader.ListArguments(objectType)
	for _, name := range required {
		ending := strings.TrimPrefix(stemEnd.FindString(name), "_")
		arguments[name] = cmp.Or(parent.Text(name), parent.Text(ending), parent.Text("name"), parent.ID)
	}
	return arguments
}
