package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// style is an SGR parameter. All have two digits, so painted cells stay aligned.
type style string

const (
	plain  style = "00"
	bold   style = "01"
	dim    style = "02"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// screen is an output stream. Everything that it is given is text: only its own styles reach a terminal as escapes.
type screen struct {
	w                io.Writer
	terminal, colour bool
	// err is the first write that failed.
	err error
}

func newScreen(w io.Writer) *screen {
	terminal := isTerminal(w) && os.Getenv("TERM") != "dumb"
	return &screen{w: w, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// defuse spells out, as JSON would, the characters that could drive a terminal or reorder what it shows.
func defuse(text string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func (s *screen) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	if s.err == nil {
		s.err = err
	}
	return n, err
}

func (s *screen) write(raw string) {
	_, _ = io.WriteString(s, raw) // Kept in s.err.
}

func (s *screen) paint(look style, text string) string {
	if !s.colour {
		return defuse(text)
	}
	return "\x1b[" + string(look) + "m" + defuse(text) + "\x1b[0m"
}

// say writes one line.
func (s *screen) say(look style, format string, args ...any) {
	s.write(s.paint(look, fmt.Sprintf(format, args...)) + "\n")
}

func (s *screen) json(value any, indent string) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		s.err = err
	}
	s.write(defuse(text.String()))
}

// cell is a value in a table.
type cell struct {
	text string
	look style
}

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// table writes rows in aligned columns.
func (s *screen) table(rows [][]cell) {
	columns := tabwriter.NewWriter(s, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		painted := make([]string, len(row))
		for i, c := range row {
			painted[i] = s.paint(c.look, oneLine.Replace(c.text))
		}
		_, _ = fmt.Fprintln(columns, strings.Join(painted, "\t")) // Kept in s.err.
	}
	_ = columns.Flush()
}

// fields is a list of labelled values.
type fields [][]cell

// add appends a value, unless it is empty.
func (f *fields) add(label, value string) {
	if value != "" {
		*f = append(*f, []cell{{label, dim}, {value, lookOf(value)}})
	}
}

// result writes value under --json, and otherwise calls describe.
func (a *app) result(value any, describe func()) error {
	if a.json {
		a.answered = true
		a.out.json(value, "  ")
	} else {
		describe()
	}
	return nil
}
