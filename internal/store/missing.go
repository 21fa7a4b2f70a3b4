package store

import (
	"errors"

	"github.com/rigger/rigger/internal/resource"
)

// Missing turns the store's ErrNotFound into an error for people, and passes any other on.
func Missing(err error, kind, name string) error {
	if errors.Is(err, ErrNotFound) {
		return resource.Errorf(resource.CodeNotFound, "There is no %s %.80q.", kind, name)
	}
	return err
}
