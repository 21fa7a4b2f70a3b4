package forecast

import (
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
)

// membersOf returns the members that a draft would leave, or those that its destroy would remove.
func membersOf(draft request.Draft) (members []resource.Member) {
	for _, part := range draft.Parts {
		if part.Action != resource.Destroy || draft.Order.Action == resource.Destroy {
			members = append(members, part.Member)
		}
	}
	return members
}

// losesMember reports whether an apply takes a member out of its stack.
func losesMember(draft request.Draft) bool {
	return draft.Order.Action == resource.Apply &&
		slices.ContainsFunc(draft.Parts, func(part request.Part) bool { return part.Action == resource.Destroy })
}

// reviewsOf returns the reviews that a draft is sure to call for, its members' too.
func reviewsOf(draft request.Draft) []resource.Signoff {
	all := slices.Clone(draft.Reviews)
	for _, part := range draft.Parts {
		all = resource.MergeReviews(all, part.Reviews)
	}
	return all
}

// membersSentence names the members that a request makes and those that it removes.
func membersSentence(f *resource.Forecast) string {
	var had []resource.Member
	if f.Current != nil {
		had = f.Current.Members
	}
	switch {
	case len(f.Members) == 0 || f.Effect == resource.EffectOther:
		return ""
	case f.Effect == resource.EffectCreate:
		return listing("Its members are ", f.Members, nil)
	case f.Effect == resource.EffectDestroy:
		return listing("Its members go with it: ", f.Members, nil)
	}
	return strings.TrimSpace(listing("These members will be made: ", f.Members, had) + " " +
		listing("These members will be destroyed: ", had, f.Members))
}

// listing completes a sentence with the keys of some members, apart from others. It is empty if none is left.
func listing(lead string, members, apart []resource.Member) string {
	var keys []string
	for _, member := range members {
		if !slices.ContainsFunc(apart, func(other resource.Member) bool { return other.Member == member.Member }) {
			keys = append(keys, member.Member)
		}
	}
	if keys == nil {
		return ""
	}
	return lead + strings.Join(keys, ", ") + "."
}
