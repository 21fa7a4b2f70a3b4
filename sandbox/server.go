package sandbox

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/rigger/rigger/sandbox/process"
)

const stopGrace = 5 * time.Second

// server is a process that can be stopped and started again with the same address and data.
type server struct {
	spec       process.Spec
	ready      func(context.Context) error
	stopSignal os.Signal

	mu      sync.Mutex
	current *process.Process
}

// Restart stops the server if it is running, starts it, and waits until it answers.
func (s *server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
	started, err := process.Start(s.spec)
	if err != nil {
		return err
	}
	s.current = started
	return started.Await(ctx, s.ready)
}

// Stop ends the server and keeps its data.
func (s *server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

func (s *server) stop() {
	if s.current != nil {
		s.current.Stop(s.stopSignal, stopGrace)
	}
}

// closeOnError is deferred by functions that start something in several steps.
func closeOnError(err *error, closeIt func()) {
	if *err != nil {
		closeIt()
	}
}
