// Package awsfront stands before moto and behaves like AWS where moto does not.
package awsfront

import (
	"net/http"
	"net/http/httputil"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// New returns a handler that forwards to the moto at host:port.
func New(moto string, _ aws.Config) http.Handler {
	return &httputil.ReverseProxy{
		Transport: &http.Transport{DisableCompression: true},
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", moto },
	}
}
