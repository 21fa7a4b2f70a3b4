package cli

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

const (
	eraseLine = "\r\x1b[K"
	lineUp    = "\x1b[A"
	// A status line that wrapped could not be erased, so wrapping is off while it is written.
	noWrap, wrap = "\x1b[?7l", "\x1b[?7h"
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress keeps a status below what is written to a terminal. Elsewhere it adds nothing.
type progress struct {
	screen *screen
	start  time.Time

	mu      sync.Mutex
	status  string
	details []string
	// drawn counts the lines of detail on the screen.
	drawn   int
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
	if p.stopped || p.status == "" {
		return !p.stopped
	}
	head := fmt.Sprintf("%c %s  %s", spinner[frame%len(spinner)],
		oneLine.Replace(p.status), resource.FormatDuration(time.Since(p.start)))
	text := p.erasure() + noWrap + p.screen.paint(cyan, head)
	for _, detail := range p.details {
		text += "\n" + p.screen.paint(dim, "  "+oneLine.Replace(detail))
	}
	p.screen.write(text + wrap)
	p.drawn = len(p.details)
	return true
}

// erasure takes all that has been drawn off the screen.
func (p *progress) erasure() string { return eraseLine + strings.Repeat(lineUp+eraseLine, p.drawn) }

// above calls write with the status out of the way.
func (p *progress) above(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.screen.terminal {
		p.screen.write(p.erasure())
		p.drawn = 0
	}
	write()
}

// set replaces the status, and the lines of detail below it.
func (p *progress) set(status string, details ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status, p.details = status, details
}

func (p *progress) stop() {
	p.above(func() { p.stopped = true })
}

func bar(done, total int) string {
	const width = 30
	full := done * width / max(total, 1)
	return fmt.Sprintf("%s%s %d of %d", strings.Repeat("█", full), strings.Repeat("░", width-full), done, total)
}
