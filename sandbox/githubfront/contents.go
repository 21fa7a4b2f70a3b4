package githubfront

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func (f *Front) contentRoutes() {
	const read, write = "contents:read", "contents:write"
	f.route("GET "+repositoryRoute+"/contents/{path...}", http.StatusOK, readContents, read)
	f.route("PUT "+repositoryRoute+"/contents/{path...}", http.StatusOK, writeContents, write)
	f.route("DELETE "+repositoryRoute+"/contents/{path...}", http.StatusOK, forward, write)
	f.route("GET "+repositoryRoute+"/commits", http.StatusOK, forward, read)
	f.route("GET "+repositoryRoute+"/compare/{span...}", http.StatusOK, compare, read)
	f.route("GET "+repositoryRoute+"/branches/{branch...}", http.StatusOK, readBranch, read)
	f.route("GET "+repositoryRoute+"/git/trees/{sha}", http.StatusOK, forward, read)
	f.route("GET "+repositoryRoute+"/git/blobs/{sha}", http.StatusOK, forward, read)
	f.route("GET "+repositoryRoute+"/git/ref/{ref...}", http.StatusOK, func(c *call) (any, error) {
		return reference(c, c.r.PathValue("ref"))
	}, read)
	f.route("POST "+repositoryRoute+"/git/refs", http.StatusCreated, createBranch, write)
}

func readContents(c *call) (any, error) {
	found, err := forward(c)
	if err != nil || !strings.Contains(c.r.Header.Get("Accept"), ".raw") || field[string](found, "type") != "file" {
		return found, err
	}
	content, err := base64.StdEncoding.DecodeString(field[string](found, "content"))
	if err != nil {
		return nil, err
	}
	etag := `"` + field[string](found, "sha") + `"`
	c.status = 0
	c.w.Header().Set("ETag", etag)
	c.w.Header().Set("Content-Type", "application/vnd.github.raw")
	if c.r.Header.Get("If-None-Match") == etag {
		c.w.WriteHeader(http.StatusNotModified)
	} else {
		_, _ = c.w.Write(content)
	}
	return nil, nil
}

func writeContents(c *call) (any, error) {
	if field[string](c.body, "message") == "" {
		return nil, invalid("Commit", "message", `"message" wasn't supplied.`)
	}
	if c.body["sha"] == nil {
		c.r.Method, c.status = http.MethodPost, http.StatusCreated
	}
	return forward(c)
}

// reference reads one such as heads/main. Gitea answers with all that begin so.
func reference(c *call, name string) (any, error) {
	found, err := get[any](c, c.repository()+"/git/refs/"+name)
	if err != nil {
		return nil, err
	}
	for _, ref := range append(field[[]any](found), found) {
		if field[string](ref, "ref") == "refs/"+name {
			return ref, nil
		}
	}
	return nil, errNotFound
}

func readBranch(c *call) (any, error) {
	ref, err := reference(c, "heads/"+c.r.PathValue("branch"))
	return object{"name": c.r.PathValue("branch"), "commit": object{"sha": field[string](ref, "object", "sha")}}, err
}

func createBranch(c *call) (any, error) {
	name, ok := strings.CutPrefix(field[string](c.body, "ref"), "refs/heads/")
	if !ok || c.body["sha"] == nil {
		return nil, invalid("Reference", "ref", "Give a ref under refs/heads/ and a sha.")
	}
	_, err := ask[any](c, http.MethodPost, c.repository()+"/branches",
		object{"new_branch_name": name, "old_ref_name": c.body["sha"]})
	if statusOf(err) == http.StatusConflict {
		return nil, &refusal{status: http.StatusUnprocessableEntity, message: "Reference already exists"}
	} else if err != nil {
		return nil, err
	}
	return reference(c, "heads/"+name)
}

// compare answers with the merge base alone.
func compare(c *call) (any, error) {
	base, head, _ := strings.Cut(c.r.PathValue("span"), "...")
	ofBase, err := ancestors(c, base)
	if err != nil {
		return nil, err
	}
	ofHead, err := ancestors(c, head)
	if err != nil {
		return nil, err
	}
	for _, sha := range ofHead {
		if slices.Contains(ofBase, sha) {
			return object{"merge_base_commit": object{"sha": sha}}, nil
		}
	}
	return nil, errNotFound
}

// ancestors lists a commit and all before it, newest first.
func ancestors(c *call, commit string) (all []string, err error) {
	const pageSize = 50
	for page := 1; ; page++ {
		some, err := get[[]object](c,
			fmt.Sprintf("%s/commits?stat=false&files=false&verification=false&sha=%s&limit=%d&page=%d",
				c.repository(), commit, pageSize, page))
		for _, found := range some {
			all = append(all, field[string](found, "sha"))
		}
		if err != nil || len(some) < pageSize {
			return all, err
		}
	}
}
