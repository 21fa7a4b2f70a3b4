package worker

import (
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/worker/internal/cloud"
)

// reportedGone returns a test for the objects that AWS lists although the provider has seen them go.
func reportedGone(deletions []store.Deletion) func(cloud.Object) bool {
	gone := map[store.Deletion]bool{}
	for _, deletion := range deletions {
		gone[deletion] = true
	}
	return func(object cloud.Object) bool {
		// Other ids are names, which objects of different types can share. A log group's ARN has two spellings.
		owner := object.Tags[resource.TagID]
		return gone[store.DeletionOf(owner, object.EC2ID())] ||
			gone[store.DeletionOf(owner, strings.TrimSuffix(object.ARN, ":*"))]
	}
}

// split parts objects into those that pass a test and the rest.
func split(objects []cloud.Object, test func(cloud.Object) bool) (passed, rest []cloud.Object) {
	for _, object := range objects {
		if test(object) {
			passed = append(passed, object)
		} else {
			rest = append(rest, object)
		}
	}
	return passed, rest
}
