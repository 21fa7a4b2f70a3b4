package main

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fenced     = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	link       = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	htmlAnchor = regexp.MustCompile(`<a id="([^"]+)">`)
	notInSlug  = regexp.MustCompile(`[^\w -]`)
	namedPage  = regexp.MustCompile(`(?:[\s"'(]|\.\./|checkout/|blob/main/)(docs/[\w/-]+\.md(?:#[\w-]+)?)`)
	notWritten = regexp.MustCompile(`^(node_modules|dist|dist-types|bin|testdata|\.git|\.sandbox|\.terraform|\.yarn)$`)
)

// eachFile visits the files that people write, and none that tools leave in a checkout.
func eachFile(t *testing.T, visit func(name string)) {
	require.NoError(t, fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && notWritten.MatchString(entry.Name()) {
			return fs.SkipDir
		}
		if entry.Type().IsRegular() {
			visit(name)
		}
		return nil
	}))
}

// anchors returns the ids that GitHub gives to a page's headings, and those that it sets itself.
func anchors(t *testing.T, page string) (ids []string) {
	for _, title := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(read(t, page), ""), -1) {
		ids = append(ids, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	for _, tag := range htmlAnchor.FindAllStringSubmatch(read(t, page), -1) {
		ids = append(ids, tag[1])
	}
	return ids
}

func assertLeadsSomewhere(t *testing.T, from, target string) {
	file, anchor, _ := strings.Cut(target, "#")
	_, err := fs.Stat(checkout, file)
	if assert.NoError(t, err, "in %s", from) && anchor != "" {
		assert.Contains(t, anchors(t, file), anchor, "%s links to %s", from, target)
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	var links int
	eachFile(t, func(name string) {
		text := read(t, name)
		for _, page := range namedPage.FindAllStringSubmatch(text, -1) {
			assertLeadsSomewhere(t, name, page[1])
		}
		if path.Ext(name) != ".md" {
			return
		}
		for _, found := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			target := path.Join(path.Dir(name), found[1])
			if strings.HasPrefix(found[1], "#") {
				target = name + found[1]
			}
			assertLeadsSomewhere(t, name, target)
			links++
		}
	})
	require.Greater(t, links, 100)
}

func TestEachPageIsInTheIndexAndOpensWithAnExample(t *testing.T) {
	pages, err := fs.Glob(checkout, "docs/*/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	index := read(t, "docs/README.md")
	for _, page := range pages {
		assert.Contains(t, index, "("+strings.TrimPrefix(page, "docs/")+")")
		if !strings.HasPrefix(page, folder) {
			assert.Regexp(t, "^# .*\n\n(```|!\\[)", read(t, page), page)
		}
	}
}
