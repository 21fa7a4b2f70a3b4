package githubfront

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"
)

const maxComment = 65536

func (f *Front) pullRoutes() {
	const (
		read, write = "pull_requests:read", "pull_requests:write"
		pull        = repositoryRoute + "/pulls/{number}"
	)
	f.route("GET "+repositoryRoute+"/pulls", http.StatusOK, listPulls, read)
	f.route("POST "+repositoryRoute+"/pulls", http.StatusCreated, createPull, write)
	f.route("GET "+pull, http.StatusOK, onePull, read)
	f.route("PATCH "+pull, http.StatusOK, onePull, write)
	f.route("GET "+pull+"/files", http.StatusOK, forward, read)
	f.route("PUT "+pull+"/merge", http.StatusOK, merge, "contents:write")
	f.route("GET "+repositoryRoute+"/issues/{number}/comments", http.StatusOK, forward, read)
	f.route("POST "+repositoryRoute+"/issues/{number}/comments", http.StatusCreated, comment, write)
	f.route("PATCH "+repositoryRoute+"/issues/comments/{id}", http.StatusOK, comment, write)
}

func listPulls(c *call) (any, error) {
	query := c.r.URL.Query()
	if query.Get("sort") == "updated" {
		order := "leastupdate"
		if query.Get("direction") == "desc" {
			order = "recentupdate"
		}
		query.Set("sort", order)
	}
	c.r.URL.RawQuery = query.Encode()
	pulls, err := forwardAs[[]object](c)
	listed := []object{}
	for i := 0; err == nil && i < len(pulls); i++ {
		err = c.describePull(pulls[i])
		// Only the reply about one pull request has these.
		for _, key := range []string{"merged", "merged_by", "mergeable"} {
			delete(pulls[i], key)
		}
		if head := query.Get("head"); head == "" || strings.EqualFold(head, field[string](pulls[i], "head", "label")) {
			listed = append(listed, pulls[i])
		}
	}
	return listed, err
}

func createPull(c *call) (any, error) {
	c.body["head"] = strings.TrimPrefix(field[string](c.body, "head"), c.r.PathValue("owner")+":")
	pull, err := onePull(c)
	if statusOf(err) == http.StatusConflict {
		return nil, invalid("PullRequest", "",
			fmt.Sprintf("A pull request already exists for %s:%s.", c.r.PathValue("owner"), c.body["head"]))
	}
	return pull, err
}

func onePull(c *call) (any, error) {
	pull, err := forwardAs[object](c)
	if err != nil {
		return nil, err
	}
	return pull, c.describePull(pull)
}

// describePull also stops the head where the pull request was closed. Gitea's goes on following the branch.
func (c *call) describePull(pull object) error {
	reshapePull(pull)
	if pull["state"] == "open" {
		return nil
	}
	ref, err := reference(c, fmt.Sprintf("pull/%v/head", pull["number"]))
	field[object](pull, "head")["sha"] = field[string](ref, "object", "sha")
	return err
}

func reshapePull(pull object) {
	// GitHub's base stays behind as its branch moves on, even by this pull request's merge.
	field[object](pull, "base")["sha"] = pull["merge_base"]
	delete(pull, "merge_base")
	for _, side := range []object{field[object](pull, "base"), field[object](pull, "head")} {
		branch := field[string](side, "label")
		side["ref"], side["label"] = branch, field[string](side, "repo", "owner", "login")+":"+branch
	}
}

func merge(c *call) (any, error) {
	route := c.repository() + "/pulls/" + c.r.PathValue("number")
	style := cmp.Or(field[string](c.body, "merge_method"), "merge")
	if _, err := ask[any](c, http.MethodPost, route+"/merge", object{
		"Do": style, "head_commit_id": c.body["sha"],
	}); err != nil {
		return nil, err
	}
	pull, err := get[object](c, route)
	return object{"sha": pull["merge_commit_sha"], "merged": true, "message": "Pull Request successfully merged"}, err
}

func comment(c *call) (any, error) {
	if utf8.RuneCountInString(field[string](c.body, "body")) > maxComment {
		return nil, invalid("IssueComment", "body", "Body is too long (maximum is 65536 characters)")
	}
	return forward(c)
}
