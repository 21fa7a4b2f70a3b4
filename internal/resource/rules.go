package resource

import (
	"fmt"
	"slices"
	"strings"
)

// RuleChange is one way into or out of a security group that is opened or closed.
type RuleChange struct {
	// Path is ingress or egress.
	Path  string
	Added bool
	// Text is such as: TCP port 22 from 0.0.0.0/0 (anywhere).
	Text string
}

// RuleLists names the attributes in which an object of a type keeps security group rules.
func RuleLists(objectType string) []string { return VendorOfType(objectType).RuleLists[objectType] }

// Rules picks out what happens to a security group's rules, and returns the other attributes beside it. The rules are
// compared source by source, since neither their order nor their grouping means anything.
func (c Change) Rules() (rules []RuleChange, others []AttributeChange) {
	others = slices.Clone(c.Attributes)
	// A plan has the whole lists beside its attributes, and drift among them.
	for _, list := range slices.Concat(c.RuleLists, c.Attributes) {
		if !slices.Contains(RuleLists(c.Type), list.Path) || list.Unknown || list.Sensitive {
			continue
		}
		before, after := describeRules(list.Path, list.Before), describeRules(list.Path, list.After)
		changed := slices.Concat(rulesOnlyIn(after, before, list.Path, true),
			rulesOnlyIn(before, after, list.Path, false))
		if len(changed) == 0 {
			continue
		}
		rules = append(rules, changed...)
		others = slices.DeleteFunc(others, func(a AttributeChange) bool {
			return a.Path == list.Path || strings.HasPrefix(a.Path, list.Path+"[")
		})
	}
	return rules, others
}

func rulesOnlyIn(these, those []string, path string, added bool) (rules []RuleChange) {
	for _, text := range these {
		if !slices.Contains(those, text) {
			rules = append(rules, RuleChange{Path: path, Added: added, Text: text})
		}
	}
	return rules
}

func describeRules(path string, value any) (texts []string) {
	direction := map[string]string{"ingress": "from", "egress": "to"}[path]
	list, _ := value.([]any)
	for _, item := range list {
		rule, _ := item.(map[string]any)
		var note string
		description, _ := rule["description"].(string)
		if description != "" {
			note = `, "` + description + `"`
		}
		for _, peer := range peersOf(rule) {
			texts = append(texts, fmt.Sprintf("%s %s %s%s", trafficOf(rule), direction, peer, note))
		}
	}
	return texts
}

func peersOf(rule map[string]any) (peers []string) {
	for _, key := range []string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups"} {
		list, _ := rule[key].([]any)
		for _, item := range list {
			peer := fmt.Sprint(item)
			if strings.HasSuffix(peer, "/0") {
				peer += " (anywhere)"
			}
			peers = append(peers, peer)
		}
	}
	if rule["self"] == true {
		peers = append(peers, "the group's own members")
	}
	return peers
}

func trafficOf(rule map[string]any) string {
	protocol := strings.ToUpper(fmt.Sprint(rule["protocol"]))
	from, to := fmt.Sprint(rule["from_port"]), fmt.Sprint(rule["to_port"])
	switch protocol {
	case "-1", "ALL":
		return "All traffic"
	case "ICMP", "ICMPV6":
		// For ICMP the two ports stand for a type and a code, and -1 for any.
		return strings.ReplaceAll(fmt.Sprintf("%s type %s code %s", protocol, from, to), "-1", "any")
	case "TCP", "UDP":
	default:
		protocol = "Protocol " + protocol
	}
	if from == to {
		return protocol + " port " + from
	}
	return protocol + " ports " + from + "-" + to
}
