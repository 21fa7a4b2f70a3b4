// Command docs writes docs/reference from the code. Run it at the top of the checkout, as make docs does.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"
)

const folder = "docs/reference/"

func main() {
	pages, err := generate(os.DirFS("."))
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range pages {
		if err := os.WriteFile(folder+name, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns each page by its file's name. Its error names everything that lacks a sentence.
func generate(checkout fs.FS) (map[string]string, error) {
	code, err := readSource(checkout)
	if err != nil {
		return nil, fmt.Errorf("reading the source: %w", err)
	}
	writers := map[string]func(*page){
		"blueprints.md": blueprints,
		"commands.md":   commands,
		"errors.md":     errorCodes,
		"limits.md":     limits,
		"manifest.md":   manifest,
		"metrics.md":    metrics,
		"settings.md":   settings,
	}
	pages := map[string]string{}
	var problems []error
	for name, write := range writers {
		p := &page{source: code}
		p.say("<!-- Written by make docs from the code. Edit the code's comments, not this file. -->")
		write(p)
		pages[name] = strings.TrimSpace(p.text.String()) + "\n"
		problems = append(problems, p.problems...)
	}
	return pages, errors.Join(problems...)
}

// page is one reference while it is written.
type page struct {
	*source
	text     strings.Builder
	problems []error
}

// say adds a paragraph.
func (p *page) say(format string, args ...any) {
	fmt.Fprintf(&p.text, "\n"+format+"\n", args...)
}

func (p *page) table(columns ...string) {
	p.say("| %s |\n|%s", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(&p.text, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	p.text.WriteString("|\n")
}

func (p *page) complain(format string, args ...any) {
	p.problems = append(p.problems, fmt.Errorf(format, args...))
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
