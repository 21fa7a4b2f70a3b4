//go:build !linux

package confine

// Launcher returns the program itself, since only Linux can confine it.
func Launcher(program string) string { return program }

// Shield does nothing, except on Linux.
func Shield() error { return nil }

func kernelABI() int { return 0 }

// Processes finds none, except on Linux.
func (Group) Processes() []int { return nil }
