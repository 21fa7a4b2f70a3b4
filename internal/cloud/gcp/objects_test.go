package gcp

import (
	"fmt"
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/gcpfront"
)

func heldBy(id string) fields { return fields{vendor.Labels.ID: id} }

func (p *project) names(objects []cloud.Object, err error) (names []string) {
	p.t.Helper()
	require.NoError(p.t, err)
	for _, object := range objects {
		names = append(names, path.Base(object.ID))
	}
	return names
}

func TestAResourceIsFoundEverywhereAndASweepKeepsToItsRegion(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	p.instance("us-central1-a", "near", heldBy("one"))
	p.instance("europe-west1-b", "far", heldBy("one"))
	p.instance("us-central1-a", "hand-made", nil)
	p.bucket("US", "spanning", heldBy("two"))
	planner := p.as(gcpfront.Planner)

	require.ElementsMatch(t, []string{"near", "far"}, p.names(planner.Find(ctx, "one")))
	require.ElementsMatch(t, []string{"near", "spanning"}, p.names(planner.Find(ctx, "")))
	require.ElementsMatch(t, []string{"far", "spanning"}, p.names(planner.Region("europe-west1").Find(ctx, "")))
	require.ElementsMatch(t, []string{"near", "hand-made", "spanning"}, p.names(planner.Tagged(ctx)))
}

func TestAListingIsWholeOrFails(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	for i := range 7 {
		p.instance("us-central1-a", fmt.Sprint("web-", i), heldBy("one"))
		p.bucket("US", fmt.Sprint("assets-", i), heldBy("one"))
	}
	require.Len(t, p.names(p.owner.Find(ctx, "one")), 14)

	p.refuse(1, "/compute/", http.StatusForbidden, "accessNotConfigured")
	require.Len(t, p.names(p.owner.Find(ctx, "one")), 7, "a service that is off holds nothing")

	p.refuse(1, "/compute/", http.StatusForbidden, "forbidden")
	found, err := p.owner.Find(ctx, "one")
	requireCode(t, CodeDenied, err)
	require.Empty(t, found)
}

func TestNoBucketIsToldFromOneThatMayNotBeSeen(t *testing.T) {
	p := newProject(t)
	p.bucket("US", "assets", heldBy("one"))
	tagsOf := func(name string) map[string]string {
		tags, err := p.owner.TagsOf(t.Context(), bucketType, name)
		require.NoError(t, err)
		return tags
	}
	require.Equal(t, map[string]string{resource.TagID: "one"}, tagsOf("b/assets"))
	require.Equal(t, map[string]string{}, tagsOf("nowhere"))
	p.refuse(1, "/b/", http.StatusForbidden, "forbidden")
	require.Nil(t, tagsOf("assets"))
}
