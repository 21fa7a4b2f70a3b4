package worker

import (
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// reportedGone returns a test for the objects that the cloud lists although the provider has seen them go.
func reportedGone(deletions []store.Deletion) func(cloud.Object) bool {
	gone := map[store.Deletion]bool{}
	for _, deletion := range deletions {
		gone[deletion] = true
	}
	return func(object cloud.Object) bool {
		return slices.ContainsFunc(object.Spellings, func(id string) bool { return gone[store.DeletionOf(object.Tags[resource.TagID], id)] })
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

func isBackup(object cloud.Object) bool { return object.Backup }
