package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

const (
	eraseLine = "\r\x1b[K"
	// A status line that wrapped could not be erased, so wrapping is off while it is written.
	noWrap, wrap = "\x1b[?7l", "\x1b[?7h"
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress keeps a status line below what is written to a terminal. Elsewhere it adds nothing.
type progress struct {
	screen *screen
	start  time.Time

	mu      sync.Mutex
	status  string
	stopped bool
}

func startProgress(s *screen) *progress {
	p := &progress{screen: s, start: time.Now()}
	if s.terminal {
		go func() {
			for frame := 0; p.draw(frame); frame++ {
				time.Sleep(100 * time.Millisecond)
			}
		}()
	}
	return p
}

func (p *progress) draw(frame int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.stopped && p.status != "" {
		line := fmt.Sprintf("%c %s  %s", spinner[frame%len(spinner)],
			oneLine.Replace(p.status), resource.FormatDuration(time.Since(p.start)))
		p.screen.write(eraseLine + noWrap + p.screen.paint(cyan, line) + wrap)
	}
	return !p.stopped
}

// above calls write with the status line out of the way.
func (p *progress) above(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.screen.terminal {
		p.screen.write(eraseLine)
	}
	write()
}

func (p *progress) set(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
}

func (p *progress) stop() {
	p.above(func() { p.stopped = true })
}
