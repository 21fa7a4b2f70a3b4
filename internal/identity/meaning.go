package identity

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// linking matches the endings that mark an argument as pointing at an object.
var linking = regexp.MustCompile(`(^|_)(name|id|identifier|url|arn)s?$`)

// Meant returns the types whose objects a bare name can mean in an argument, given as a dotted path. In an IAM type,
// user means aws_iam_user, because that ends in the same word and belongs to the same service. A type of another
// service needs more words in common, or else an argument that says it is a name.
func (c *Catalog) Meant(userType, path string) []string {
	key := userType + "." + path
	if known, ok := c.meanings.Load(key); ok {
		return known.([]string)
	}
	var meant []string
	switch spelling := naming(userType); {
	case spelling.Plain.MatchString(key):
	case spelling.IsCopy(key):
		// The provider has no type for what the argument names, so the argument stands for one.
		meant = []string{key}
	default:
		meant = slices.Compact(slices.Sorted(slices.Values(c.derive(userType, path))))
	}
	c.meanings.Store(key, meant)
	return meant
}

// phrase is what an argument's name says of the object that it points at.
type phrase struct {
	argument string
	// stem is the words without their linking end. The name of a block lends its words to the block's "name".
	stem         []string
	linked, lent bool
}

func phraseOf(path string) phrase {
	steps := strings.Split(path, ".")
	p := phrase{argument: steps[len(steps)-1]}
	stem := linking.ReplaceAllString(p.argument, "")
	p.linked = stem != p.argument
	if stem == "" && len(steps) > 1 {
		stem, p.linked, p.lent = steps[len(steps)-2], false, true
	}
	// A username is a user's name, though only within its own service.
	p.stem = strings.Split(strings.TrimSuffix(stem, "name"), "_")
	return p
}

func (c *Catalog) derive(userType, path string) (meant []string) {
	p := phraseOf(path)
	// What an object is restored or copied from is mostly of its own type.
	if p.linked && p.stem[len(p.stem)-1] == "source" {
		meant = append(meant, userType)
	}
	var near, far closest
	for _, candidate := range c.candidates(p, userType) {
		shared := sharedEnding(p.stem, wordsOf(candidate))
		switch kin := serviceOf(candidate) == serviceOf(userType); {
		case p.isOwnNameOf(candidate), kin && p.meansService(userType):
			meant = append(meant, candidate)
		case shared == 0, p.lent && shared == 1 && len(p.stem) > 1:
		case kin:
			near.offer(candidate, shared)
		case shared > 1, p.linked && c.ByName(candidate):
			far.offer(candidate, shared)
		}
	}
	if far.shared > near.shared {
		return append(meant, far.types...)
	}
	return append(meant, near.types...)
}

// candidates spares derive the types that it would pass over, which are nearly all.
func (c *Catalog) candidates(p phrase, userType string) []string {
	if p.meansService(userType) {
		return slices.Collect(maps.Keys(c.Types))
	}
	c.sorting.Do(func() {
		c.byEnding = map[string][]string{}
		for name := range c.Types {
			words := wordsOf(name)
			endings := spellings(words[len(words)-1])
			if own := soleArgument(name); own != "" {
				endings = append(endings, lastWord(linking.ReplaceAllString(own, "")))
			}
			for _, ending := range slices.Compact(slices.Sorted(slices.Values(endings))) {
				c.byEnding[ending] = append(c.byEnding[ending], name)
			}
		}
	})
	return c.byEnding[p.stem[len(p.stem)-1]]
}

func lastWord(words string) string { return words[strings.LastIndex(words, "_")+1:] }

// spellings returns a word with its possible plurals.
func spellings(word string) []string {
	return []string{word, word + "s", strings.TrimSuffix(word, "y") + "ies"}
}

// isOwnNameOf reports whether the argument is called as a type calls its own name, like key_name and target_bucket.
func (p phrase) isOwnNameOf(objectType string) bool {
	own := soleArgument(objectType)
	if own == "" || linking.FindString(own) == own {
		return false
	}
	// The sole argument of a setting is its parent's name.
	if !slices.Contains(wordsOf(objectType), linking.ReplaceAllString(own, "")) {
		return false
	}
	return p.argument == own || strings.HasSuffix(p.argument, "_"+own)
}

// meansService reports whether the argument can mean anything in its own service, like the source of a copy.
func (p phrase) meansService(userType string) bool {
	last := p.stem[len(p.stem)-1]
	return len(p.stem) > 1 && last == wordsOf(userType)[0] || p.isSourceOf(userType)
}

func (p phrase) isSourceOf(userType string) bool {
	return p.argument == "source" && strings.HasSuffix(userType, "_copy")
}

// closest keeps the types that share the most words with an argument.
type closest struct {
	types  []string
	shared int
}

func (c *closest) offer(objectType string, shared int) {
	if shared > c.shared {
		c.types, c.shared = nil, shared
	}
	if shared == c.shared {
		c.types = append(c.types, objectType)
	}
}

// sharedEnding counts the words with which an argument and a type both end. The argument's last may be a plural.
func sharedEnding(stem, words []string) (count int) {
	for count < min(len(stem), len(words)) {
		said, word := stem[len(stem)-1-count], words[len(words)-1-count]
		if said != word && (count > 0 || !slices.Contains(spellings(word), said)) {
			break
		}
		count++
	}
	return count
}

// subject returns the resource type that a data source reads: the one of its name, or of the longest start of it.
func (c *Catalog) subject(dataType string) []string {
	for words := strings.Split(dataType, "_"); len(words) > 1; words = words[:len(words)-1] {
		name := strings.Join(words, "_")
		if _, known := c.Types[name]; known {
			return []string{name}
		}
	}
	return nil
}
