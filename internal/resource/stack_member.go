package resource

import (
	"cmp"
	"slices"
)

// CodeMember means that the resource is a member of a stack, which decides this for it. Next step: ask the stack.
const CodeMember = "member_of_stack"

// RefuseAsMember refuses what only a member's stack may ask. deed completes "It is … only with its stack".
func (r *Resource) RefuseAsMember(deed string) *Error {
	return Errorf(CodeMember, "%s is a member of the stack %s, and is %s only with it.", r.Name, r.Stack, deed).
		WithHint("Ask that of %s.", r.Stack)
}

// RefuseAsStack refuses, of a stack, what only its members have.
func (r *Resource) RefuseAsStack(what string) *Error {
	var names []string
	for _, member := range r.Members {
		names = append(names, member.Name)
	}
	return Errorf(CodeConflict, "%s is a stack, so it has no %s of its own.", r.Name, what).
		WithHint("Ask one of its members: %s.", cmp.Or(Few(names), "it has none now"))
}

// NeedsState refuses a stack, and returns nil for any other resource.
func (r *Resource) NeedsState() error {
	if r.IsStack() {
		return r.RefuseAsStack("state")
	}
	return nil
}

// RefuseToPart says why a request would make a member differ from what its stack asks of it, or returns nil. own names
// the inputs that are the member's to set.
func (r *Resource) RefuseToPart(asked Request, own []string) error {
	differs := func(given *string, held string) bool { return given != nil && *given != held }
	for _, rule := range []struct {
		breaks      bool
		field, deed string
	}{
		{asked.Action == Destroy, "", "destroyed"},
		{asked.Action == Release, "", "released"},
		{asked.From != "", "from", "promoted"},
		{asked.Upgrade, "upgrade", "upgraded"},
		{asked.Rollback, "rollback", "rolled back"},
		{asked.Revision != 0, "revision", "taken back to a revision"},
		{asked.Owner != "" && asked.Owner != r.Owner, "owner", "transferred"},
		{asked.TTL != "" && asked.TTL != Never, "ttl", "given an expiry"},
		{asked.Protected != nil && *asked.Protected != r.Protected, "protected", "protected or unprotected"},
		{asked.SharedWith != nil && !slices.Equal(asked.SharedWith, r.SharedWith), "shared_with", "shared"},
		{asked.Tags != nil && !slices.Equal(asked.Tags, r.Tags), "tags", "tagged"},
		{differs(asked.Description, r.Description), "description", "described"},
		{differs(asked.Component, r.Component), "component", "tied to a Component"},
		{differs(asked.System, r.System), "system", "tied to a System"},
		{asked.Deliver != nil && asked.Deliver.VaultPath != "", "deliver", "delivered to Vault"},
	} {
		if rule.breaks {
			return r.RefuseAsMember(rule.deed).At(rule.field)
		}
	}
	for name, value := range asked.Inputs {
		restated := SameJSON(value, r.Inputs[name]) && !slices.Contains(r.SensitiveInputs, name)
		if !restated && !slices.Contains(own, Fold(name)) {
			return r.refuseInputs("inputs." + name)
		}
	}
	for name, reference := range asked.References {
		if reference != r.References[name] {
			return r.refuseInputs("references." + name)
		}
	}
	return nil
}

func (r *Resource) refuseInputs(field string) error {
	return Errorf(CodeMember, "%s takes its inputs from the stack %s.", r.Name, r.Stack).At(field).
		WithHint("Change the inputs of %s. Drift that none of those covers can be reverted or ignored.", r.Stack)
}
