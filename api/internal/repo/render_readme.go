package repo

import (
	"bytes"
	"embed"
	"html"
	"strings"
	"text/template"

	"github.com/rigger/rigger/internal/resource"
)

//go:embed readme
var readmeSources embed.FS

var readmes = template.Must(template.New("").Funcs(template.FuncMap{"paragraph": paragraph}).ParseFS(readmeSources,
	"readme/*"))

// readme fills in the page managed or released. Only the description is free text; the rest are validated names.
func readme(page string, res *resource.Resource, spec resource.Spec, links []link, parts ...Part) []byte {
	var out bytes.Buffer
	facts := map[string]any{"Resource": res, "Spec": spec, "Links": links, "Parts": parts}
	// The templates are fixed and call nothing that fails.
	_ = readmes.ExecuteTemplate(&out, page+".md.tmpl", facts)
	return out.Bytes()
}

// paragraph writes text as one line of HTML, inside which Markdown gives no character a meaning.
func paragraph(text string) string {
	return "<p>" +
		strings.NewReplacer("\r\n", "<br>", "\n", "<br>", "\r", "<br>").Replace(html.EscapeString(text)) + "</p>"
}
