package githubfront

import (
	"net/http"
	"regexp"
	"strings"
)

var (
	// A repository's pages, as GitHub and as Gitea spell them.
	githubFile = regexp.MustCompile(`^(/[^/]+/[^/]+)/(?:blob|tree)/`)
	githubPull = regexp.MustCompile(`^(/[^/]+/[^/]+)/pull/`)
	giteaFile  = regexp.MustCompile(`^(/[^/]+/[^/]+)/src/(?:branch|commit)/`)
	giteaPull  = regexp.MustCompile(`^(/[^/]+/[^/]+)/pulls/`)
)

func (f *Front) webRoutes() {
	f.mux.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, errNotFound) })
	f.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if parts := strings.SplitN(r.URL.Path, "/", 4); len(parts) == 4 &&
			(parts[3] == "info/refs" || strings.HasPrefix(parts[3], "git-")) {
			r.SetPathValue("owner", parts[1])
			f.git(w, r)
			return
		}
		// Browsers get Gitea's pages. Its address without branch or commit finds out which of them is meant.
		r.URL.Path = githubPull.ReplaceAllString(githubFile.ReplaceAllString(r.URL.Path, "$1/src/"), "$1/pulls/")
		f.pass.ServeHTTP(w, r)
	})
}

func (f *Front) git(w http.ResponseWriter, r *http.Request) {
	permission := "contents:read"
	if strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack") {
		permission = "contents:write"
	}
	who, err := f.admit(r, permission)
	if err != nil {
		refuse(w, err)
		return
	}
	if who.app {
		r.SetBasicAuth(f.options.User, who.token)
	}
	f.pass.ServeHTTP(w, r)
}

// reshape gives a reply or an event of Gitea's the addresses of GitHub, and the App's name for what the App did.
func (f *Front) reshape(value any) any {
	switch value := value.(type) {
	case []object:
		for _, item := range value {
			f.reshape(item)
		}
	case []any:
		for _, item := range value {
			f.reshape(item)
		}
	case object:
		for key, item := range value {
			if text, ok := item.(string); ok && strings.HasSuffix(key, "url") {
				value[key] = f.address(text)
			}
			f.reshape(item)
		}
		if value["login"] == f.options.User {
			value["login"], value["type"] = appSlug+"[bot]", "Bot"
		}
	}
	return value
}

func (f *Front) address(link string) string {
	for _, server := range []string{f.URL, f.options.Gitea} {
		if path, ok := strings.CutPrefix(link, server+giteaAPIRoot+"/"); ok {
			return f.URL + apiRoot + "/" + path
		}
		if path, ok := strings.CutPrefix(link, server+"/"); ok {
			return f.URL + giteaPull.ReplaceAllString(giteaFile.ReplaceAllString("/"+path, "$1/blob/"), "$1/pull/")
		}
	}
	return link
}
