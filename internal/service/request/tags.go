package request

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// giveTags brings the required tags of a revised resource up to date, unless its order must change nothing unasked.
func (d *drafter) giveTags(context.Context) error {
	switch {
	case d.Order.Member != nil:
		d.Wanted.RequiredTags = d.Order.Member.RequiredTags
	case !d.keepsTags():
		d.Wanted.RequiredTags = d.Policy.RequiredTags(d.Wanted.Scope())
	}
	return nil
}

func (d *drafter) keepsTags() bool {
	order, current := d.Order, d.Current
	switch {
	case current == nil:
		return false
	// A member's tags move with its stack's.
	case current.IsMember():
		return true
	case order.Retag || current.Owner != d.Wanted.Owner:
		return false
	case order.narrow(current) || order.Follows || order.Reverts || order.InPlaceOnly:
		return true
	}
	// A tool that declares the same again and again must go on finding nothing to do.
	return d.declared && current.Applied && current.Equal(d.Wanted.Spec)
}

// retagAsk says what becomes of the required tags.
func retagAsk(tags resource.RequiredTags) string {
	if len(tags) == 0 {
		return "Take off the tags that are no longer required"
	}
	return "Set the required tags: " + tags.String()
}
