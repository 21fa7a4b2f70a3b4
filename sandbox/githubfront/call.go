package githubfront

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

const (
	apiRoot      = "/api/v3"
	giteaAPIRoot = "/api/v1"
)

type object = map[string]any

// refusal is a failure as GitHub words it.
type refusal struct {
	status  int
	message string
	errors  []object
}

func (r *refusal) Error() string { return r.message }

var errNotFound = &refusal{status: http.StatusNotFound, message: "Not Found"}

func invalid(resource, field, message string) *refusal {
	return &refusal{
		status: http.StatusUnprocessableEntity, message: "Validation Failed",
		errors: []object{{"resource": resource, "code": "custom", "field": field, "message": message}},
	}
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return 0
}

func refuse(w http.ResponseWriter, err error) {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		refused = &refusal{status: http.StatusBadGateway, message: err.Error()}
	}
	body := object{"message": refused.message}
	if refused.errors != nil {
		body["errors"] = refused.errors
	}
	writeJSON(w, refused.status, body)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	if status != http.StatusNoContent {
		_ = json.NewEncoder(w).Encode(body)
	}
}

// call is one request to the REST API.
type call struct {
	caller
	front *Front
	w     http.ResponseWriter
	r     *http.Request
	body  object
	// status is that of a successful reply. A handler that answers by itself sets it to zero.
	status int
}

func underAPI(pattern string) string { return strings.Replace(pattern, " ", " "+apiRoot, 1) }

// route adds an operation, with the permissions that an App needs for it.
func (f *Front) route(pattern string, status int, handle func(*call) (any, error), permissions ...string) {
	f.mux.HandleFunc(underAPI(pattern), func(w http.ResponseWriter, r *http.Request) {
		c := &call{front: f, w: w, r: r, body: object{}, status: status}
		var reply any
		err := c.begin(permissions)
		if err == nil {
			reply, err = handle(c)
		}
		if err != nil {
			refuse(w, err)
		} else if c.status != 0 {
			writeJSON(w, c.status, f.reshape(reply))
		}
	})
}

func (c *call) begin(permissions []string) (err error) {
	c.caller, err = c.front.admit(c.r, permissions...)
	if err != nil {
		return err
	}
	if err := c.front.charge(c); err != nil {
		return err
	}
	if err := json.NewDecoder(c.r.Body).Decode(&c.body); err != nil && !errors.Is(err, io.EOF) {
		return &refusal{status: http.StatusBadRequest, message: "Problems parsing JSON"}
	}
	return c.requireUnarchived()
}

// repository is the path of the repository that the call is about.
func (c *call) repository() string {
	return "/repos/" + c.r.PathValue("owner") + "/" + c.r.PathValue("repo")
}

// forward sends the call to the same route of Gitea.
func forward(c *call) (any, error) { return forwardAs[any](c) }

func forwardAs[T any](c *call) (T, error) {
	query := c.r.URL.Query()
	query.Set("limit", query.Get("per_page"))
	return ask[T](c, c.r.Method, strings.TrimPrefix(c.r.URL.EscapedPath(), apiRoot)+"?"+query.Encode(), c.body)
}

func get[T any](c *call, route string) (T, error) { return ask[T](c, http.MethodGet, route, nil) }

// ask calls Gitea as the caller.
func ask[T any](c *call, method, route string, body object) (reply T, err error) {
	var sent bytes.Buffer
	if method != http.MethodGet {
		if err := json.NewEncoder(&sent).Encode(body); err != nil {
			return reply, err
		}
	}
	request, err := http.NewRequestWithContext(c.r.Context(), method, c.front.options.Gitea+giteaAPIRoot+route, &sent)
	if err != nil {
		return reply, err
	}
	request.Host = c.front.options.Address
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "token "+c.token)
	}
	response, err := c.front.client.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return reply, errBadCredentials
	case status == http.StatusNotFound:
		return reply, errNotFound
	case status >= http.StatusBadRequest:
		var failure struct{ Message string }
		_ = json.NewDecoder(response.Body).Decode(&failure)
		return reply, &refusal{status: status, message: failure.Message}
	}
	if links := response.Header.Get("Link"); links != "" && strings.HasPrefix(apiRoot+route, c.r.URL.EscapedPath()+"?") {
		c.w.Header().Set("Link", strings.ReplaceAll(links, giteaAPIRoot, apiRoot))
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); !errors.Is(err, io.EOF) {
		return reply, err
	}
	return reply, nil
}

// field reads a value out of nested objects. One that is missing, or of another type, is zero.
func field[T any](value any, path ...string) T {
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	found, _ := value.(T)
	return found
}
