package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"
)

// startBalancer hands each call to the next API process that is up, so that one run's calls reach them all.
func startBalancer(nodes []*node) *httptest.Server {
	var turn atomic.Int64
	return httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			first := int(turn.Add(1))
			for i := range nodes {
				n := nodes[(first+i)%len(nodes)]
				r.Out.URL.Scheme, r.Out.URL.Host = "http", n.address
				if n.pid() != 0 {
					return
				}
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	})
}
