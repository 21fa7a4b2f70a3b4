package faultproxy

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Call is a request as the proxy received it.
type Call struct {
	Method, Path, Body string
	Header             http.Header
	Query              url.Values
	// AccessKeyID, Service and Action are set for calls to AWS. S3 has no Action: match it by Route.
	AccessKeyID, Service, Action string
}

func newCall(r *http.Request, body []byte) Call {
	call := Call{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Body: string(body), Header: r.Header.Clone()}
	_, credential, signed := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	scope := strings.Split(credential, "/")
	if !signed || len(scope) < 4 {
		return call
	}
	call.AccessKeyID, call.Service = scope[0], scope[3]
	if _, action, found := strings.Cut(r.Header.Get("X-Amz-Target"), "."); found {
		call.Action = action
	} else if form, err := url.ParseQuery(call.Body); err == nil {
		call.Action = form.Get("Action")
	}
	return call
}

// Matcher chooses calls. It must not use the proxy.
type Matcher func(Call) bool

// Any matches every call.
func Any(Call) bool { return true }

// Action matches calls to AWS by the name of the operation.
func Action(names ...string) Matcher {
	return func(call Call) bool { return slices.Contains(names, call.Action) }
}

// Route matches a method, and a path by a pattern in which * stands for part of one segment.
func Route(method, pattern string) Matcher {
	return func(call Call) bool {
		matched, _ := path.Match(pattern, call.Path)
		return matched && call.Method == method
	}
}

// Mentioning narrows m to calls with text in their path or body, such as the name of one resource.
func (m Matcher) Mentioning(text string) Matcher {
	return func(call Call) bool {
		return m(call) && (strings.Contains(call.Path, text) || strings.Contains(call.Body, text))
	}
}
