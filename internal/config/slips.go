package config

import (
	"fmt"
	"regexp"
)

var (
	// comparedEnvironments matches the text, or the list of texts, that a condition holds an environment against.
	comparedEnvironments = regexp.MustCompile(`(?:resource|before)\.environment\s*(?:[=!]=\s*("[^"]*"|'[^']*')|in\s*(\[[^\]]*\]))`)
	quoted               = regexp.MustCompile(`["']([^"',\s]+)["']`)
)

// Slips words each rule that names an environment which does not exist. Such a rule is valid, since a removed
// environment keeps its resources, but far more often it is misspelt and never holds.
func (p *Policy) Slips() (sentences []string) {
	for _, entry := range p.Rules {
		for _, comparison := range comparedEnvironments.FindAllStringSubmatch(entry.When, -1) {
			for _, name := range quoted.FindAllStringSubmatch(comparison[1]+comparison[2], -1) {
				_, known := p.Environments[name[1]]
				if !known {
					sentences = append(sentences,
						fmt.Sprintf("The rule %q names the environment %q, which does not exist.", entry.Name, name[1]))
				}
			}
		}
	}
	return sentences
}
