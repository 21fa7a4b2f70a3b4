package probe

import "context"

// Check tries one thing that a process depends on, and leaves it as it was.
type Check struct {
	Name string
	// Run says what it found, or fails with the cause and the way to mend it.
	Run func(context.Context) (string, error)
}
