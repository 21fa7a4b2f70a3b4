package resource

import "strings"

// CodeNotUsed means that an accepted request had a field or an input that Rigger could not act on. It is only a
// warning.
// Next step: send it with an apply, if you still want it.
const CodeNotUsed = "not_used"

// Unused returns a warning for each field of a normalised request that has no effect on res.
func (r Request) Unused(res *Resource) (warnings []*Error) {
	spec, settings := r.Action.CarriesSpec(), r.Action.CarriesSpec() && !r.Action.ReadOnly()
	for _, field := range []struct {
		name        string
		given, used bool
	}{
		{"owner", r.Owner != "" && r.Owner != res.Owner, spec},
		{"inputs", len(r.Inputs) > 0, spec},
		{"references", len(r.References) > 0, spec},
		{"description", r.Description != nil, spec},
		{"tags", r.Tags != nil, spec},
		{"ttl", r.TTL != "", settings},
		{"schedule", r.Schedule != nil, settings},
		{"protected", r.Protected != nil, spec},
		{"ignore", r.Ignore != nil, spec},
		{"shared_with", r.SharedWith != nil, spec},
		{"component", r.Component != nil, spec},
		{"system", r.System != nil, spec},
		{"deliver", r.Deliver != nil, spec},
		{"revision", r.Revision != 0, spec},
		{"upgrade", r.Upgrade, spec},
		{"rollback", r.Rollback, spec},
	} {
		if field.given && !field.used {
			warnings = append(warnings,
				notUsed(field.name, "The field %s was not used: a %s does not change it.", field.name, r.Action).
					WithHint("To change it, send it with an apply."))
		}
	}
	for _, part := range []struct{ field, asked, actual string }{
		{"repo.owner", r.Repo.Owner, res.Repo.Owner}, {"repo.name", r.Repo.Name, res.Repo.Name},
	} {
		field := part.field
		if part.asked != "" && !strings.EqualFold(part.asked, part.actual) && (res.RepoURL != "" || !spec) {
			warnings = append(warnings,
				notUsed(field, "The field %s was not used: %s keeps its repository, %s/%s.",
					field, res.Name, res.Repo.Owner, res.Repo.Name).
					WithHint("Only a new resource can be given one."))
		}
	}
	return warnings
}

func notUsed(field, format string, args ...any) *Error {
	warning := Errorf(CodeNotUsed, format, args...)
	warning.Field = field
	return warning
}
