package resource

import (
	"fmt"
	"slices"
	"strings"
)

// WriteOnlyVersion ends the name of an attribute that stands in for a secret which no state or plan holds.
const WriteOnlyVersion = "_wo_version"

// Secrets names the attributes by which a change gives its object a new secret.
func (c Change) Secrets() (paths []string) {
	for _, attribute := range c.Attributes {
		if c.Action != Delete && (attribute.Sensitive || strings.HasSuffix(attribute.Path, WriteOnlyVersion)) {
			paths = append(paths, attribute.Path)
		}
	}
	return paths
}

// SecretsLeft returns the plan's changes that may make a new secret, and are not among those done. Any replacement may.
func (p *Plan) SecretsLeft(done []Change) (left []Change) {
	for _, change := range p.Changes {
		finished := slices.ContainsFunc(done, func(made Change) bool {
			same := made.Address == change.Address && made.Action == change.Action
			return same && slices.Equal(made.Secrets(), change.Secrets())
		})
		if !finished && (change.Action == Replace || change.Secrets() != nil) {
			left = append(left, change)
		}
	}
	return left
}

// DoubtOver words the doubt that unfinished changes leave, or returns "". An object may have taken a secret although
// its update failed, and none can be read back.
func DoubtOver(left []Change) string {
	at := slices.IndexFunc(left, func(change Change) bool { return change.Action == Update })
	if at < 0 {
		return ""
	}
	return fmt.Sprintf("Rigger cannot tell whether %s took its new %s, "+
		"so what the outputs and any copy in Vault have may not work until an apply succeeds.",
		left[at].Address, strings.Join(left[at].Secrets(), " and "))
}
