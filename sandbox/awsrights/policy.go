package awsrights

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// statement is the part of IAM's grammar that the shipped policies use. Decoding refuses the rest.
type statement struct {
	Sid, Effect      string
	Action, Resource values
	Condition        map[string]map[string]values
}

// values is one string or a list of them.
type values []string

func (v *values) UnmarshalJSON(text []byte) error {
	if strings.HasPrefix(string(text), `"`) {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(v))
}

var (
	variable  = regexp.MustCompile(`\$\{[^}]+}`)
	wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")
)

func like(pattern, value string) bool {
	return regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$").MatchString(value)
}

func likeAnyCase(pattern, value string) bool {
	return like(strings.ToLower(pattern), strings.ToLower(value))
}

var operators = map[string]func(wanted, given string) bool{
	"StringEquals": func(wanted, given string) bool { return wanted == given },
	"StringLike":   like,
	"Bool":         strings.EqualFold,
}

// question asks whether an action is allowed. The keys of its context are in lower case.
type question struct {
	action, resource string
	context          map[string]string
}

// decide gives IAM's word for what a set of statements says.
func (q question) decide(statements []statement) (string, error) {
	decision := "implicitDeny"
	for _, s := range statements {
		applies := q.matches(s.Action, likeAnyCase, q.action) && q.matches(s.Resource, like, q.resource)
		for name, conditions := range s.Condition {
			// A negated condition holds of a key that is not given, which is how a limit on regions denies them all.
			negated := strings.Contains(name, "Not")
			operator := operators[strings.Replace(name, "Not", "", 1)]
			if operator == nil {
				return "", fmt.Errorf("the sandbox does not know the operator %s", name)
			}
			for key, wanted := range conditions {
				given, present := q.context[strings.ToLower(key)]
				applies = applies && negated != (present && q.matches(wanted, operator, given))
			}
		}
		if applies && s.Effect == "Deny" {
			return "explicitDeny", nil
		} else if applies {
			decision = "allowed"
		}
	}
	return decision, nil
}

func (q question) matches(patterns values, operator func(wanted, given string) bool, given string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		filled := variable.ReplaceAllStringFunc(pattern, func(v string) string {
			return q.context[strings.ToLower(v[2:len(v)-1])]
		})
		return operator(filled, given)
	})
}
