package probe

import "context"

// Check tries one thing that a process depends on, and leaves it as it was.
type Check struct {
	Name string
	// Run says what it found, or fails with the cause and the way to mend it. A *Warning is no failure.
	Run func(context.Context) (string, error)
}

// Warning is the error of a check that passes, but finds something that a part of Rigger will miss.
type Warning struct {
	Message string
	// Hint is the way to mend it.
	Hint string
}

func (w *Warning) Error() string { return w.Message }
