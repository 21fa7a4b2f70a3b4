package identity

import (
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// arn is a full name that says where its object is. Any other full name has only a resource.
type arn struct {
	Place
	service, resource string
}

func parseARN(text string) (_ arn, ok bool) {
	fields := strings.SplitN(text, ":", 6)
	if len(fields) < 6 || fields[0] != "arn" {
		return arn{resource: text}, false
	}
	return arn{Place{Account: definite(fields[4]), Region: definite(fields[3])}, fields[2], fields[5]}, true
}

// wildcards begin what a policy leaves open: a pattern or a variable.
const wildcards = "*?$"

// definite returns a part of a name, or "" if it is a pattern.
func definite(part string) string {
	if strings.ContainsAny(part, wildcards) {
		return ""
	}
	return part
}

// readFull returns the full name with which a text ends in its usual spelling.
func readFull(spelling *resource.Naming, text string) arn {
	text = text[spelling.Full.FindStringIndex(text)[0]:]
	for _, other := range spelling.Respelt {
		text = other.From.ReplaceAllString(text, other.To)
	}
	name, _ := parseARN(text)
	return name
}

func (a arn) key(resource string) Key { return keyOf(idKey, a.service+":"+resource, a.Place) }

// fullKeys returns the keys of an object's own full name. Where the cloud has added to the object's name, as it does
// to a secret's, it also takes the name without that.
func fullKeys(spelling *resource.Naming, text, ownName string) []Key {
	name := readFull(spelling, text)
	keys := []Key{name.key(name.resource)}
	start := strings.IndexAny(name.resource, "/:") + 1
	if ownName != "" && start > 0 && strings.HasPrefix(name.resource[start:], ownName) {
		keys = append(keys, name.key(name.resource[:start+len(ownName)]))
	}
	return keys
}

// reached returns the keys of all that a full name can lead to: its object, and each of which that is a part, as a
// table is for an index and a bucket for a file. A pattern counts for the name with which it starts.
func reached(spelling *resource.Naming, text string) []Key {
	name, leading := readFull(spelling, text), "/:"
	if spelling.Nested.MatchString(text) {
		leading = ":"
	}
	if open := strings.IndexAny(name.resource, wildcards); open >= 0 {
		name.resource = strings.TrimRight(name.resource[:open], ":-")
	}
	keys := []Key{name.key(name.resource)}
	for at, letter := range name.resource {
		if at > 0 && strings.ContainsRune(leading, letter) {
			keys = append(keys, name.key(name.resource[:at]))
		}
	}
	return keys
}

// RegionIn returns the region in an object's full name, or "" if that has none.
func RegionIn(name string) string {
	full, _ := parseARN(name)
	return full.Region
}
