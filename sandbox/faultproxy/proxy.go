// Package faultproxy is a reverse proxy that makes chosen calls to AWS or a forge go wrong.
//
//	proxy, err := faultproxy.Start(cloud.Endpoint)
//	launch := proxy.Inject(faultproxy.Action("RunInstances"), faultproxy.HoldReply(), 1)
//	<-launch.Hit() // The instance exists and its creator does not know.
//
// Before AWS, its URL serves as both aws.endpoint and aws.http_proxy.
package faultproxy

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Proxy forwards every call to one target unless a rule says otherwise.
type Proxy struct {
	URL string

	server *httptest.Server
	target *httputil.ReverseProxy

	mu    sync.Mutex
	rules []*Rule
	calls []Call
}

// Start listens on a loopback port and forwards to the server at target.
func Start(target string) (*Proxy, error) {
	to, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	p := &Proxy{target: &httputil.ReverseProxy{
		Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true},
		// The Host header stays: AWS signs it, and Gitea builds its links from it.
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = to.Scheme, to.Host },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}}
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	return p, nil
}

// Inject applies fault to the next matching calls, as many as times, or to all of them if times is Always.
// Of several rules that match a call, the oldest applies.
func (p *Proxy) Inject(match Matcher, fault Fault, times int) *Rule {
	rule := &Rule{match: match, fault: fault, left: times, hit: make(chan struct{})}
	rule.active, rule.remove = context.WithCancel(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, rule)
	return rule
}

// Calls returns the matching calls so far, in the order they arrived.
func (p *Proxy) Calls(match Matcher) []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.calls), func(call Call) bool { return !match(call) })
}

// Reset removes every rule and forgets the calls so far.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, rule := range p.rules {
		rule.Remove()
	}
	p.rules, p.calls = nil, nil
}

// Close stops the proxy and cuts off the calls it holds.
func (p *Proxy) Close() {
	p.server.CloseClientConnections()
	p.Reset()
	p.server.Close()
}

// admit records a call and returns the rule that applies to it, if any.
func (p *Proxy) admit(call Call) *Rule {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls = append(p.calls, call)
	for _, rule := range p.rules {
		if rule.left != 0 && rule.active.Err() == nil && rule.match(call) {
			rule.left--
			return rule
		}
	}
	return nil
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	call := newCall(r, body)
	rule := p.admit(call)
	if rule == nil {
		p.target.ServeHTTP(w, r)
		return
	}

	fault, reply := rule.fault, httptest.NewRecorder()
	if fault.forwardFirst {
		// The call must take effect even if the caller dies meanwhile.
		ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
		defer cancel()
		p.target.ServeHTTP(reply, r.WithContext(ctx))
	}
	rule.count()
	if fault.pause > 0 {
		select {
		case <-time.After(fault.pause):
		case <-rule.active.Done():
		case <-r.Context().Done():
			return
		}
	}
	switch {
	case fault.answer != nil:
		fault.answer(w, call)
	case fault.forwardFirst:
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	default:
		p.target.ServeHTTP(w, r)
	}
}
