// Package awsfront stands before moto and behaves like AWS where moto does not.
//
// It is also an HTTP proxy. S3 Control is addressed as ACCOUNT.HOST, which no resolver knows when HOST is a loopback
// address; a client that proxies through the front needs no resolver. Whatever host a call names, it goes to moto.
package awsfront

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

type front struct {
	moto    *httputil.ReverseProxy
	buckets *s3.Client

	// mu lets one call through at a time: moto's stores are not safe for threads, and it gains nothing from them.
	mu       sync.Mutex
	launches map[launchKey]launch
}

// New returns a handler that forwards to the moto at host:port. administrator must reach that moto directly.
func New(moto string, administrator aws.Config) http.Handler {
	return &front{
		moto: &httputil.ReverseProxy{
			Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true},
			// The Host header is signed, so it stays.
			Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", moto },
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
				http.Error(w, err.Error(), http.StatusBadGateway)
			},
		},
		buckets:  s3.NewFromConfig(administrator, func(o *s3.Options) { o.UsePathStyle = true }),
		launches: map[launchKey]launch{},
	}
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		http.Error(w, "the sandbox reaches nothing but moto", http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// As in AWS, a call that has arrived takes effect even if the caller goes away.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))

	reply := f.answer(r, body)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

func (f *front) answer(r *http.Request, body []byte) *httptest.ResponseRecorder {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch region, service := scope(r); service {
	case "ec2":
		return f.launchOnce(r, region, body)
	case "s3":
		if reply := f.untagBucket(r); reply != nil {
			return reply
		}
		return f.keepBucketTags(r, body)
	default:
		return f.forward(r)
	}
}

func (f *front) forward(r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	f.moto.ServeHTTP(reply, r)
	return reply
}

// scope reads a signature's Credential=KEY/DATE/REGION/SERVICE/aws4_request.
func scope(r *http.Request) (region, service string) {
	parts := strings.Split(r.Header.Get("Authorization"), "/")
	if len(parts) < 5 {
		return "", ""
	}
	return parts[2], parts[3]
}

func refusal(status int, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	http.Error(reply, body, status)
	return reply
}
