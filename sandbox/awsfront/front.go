// Package awsfront stands before moto and behaves like AWS where moto does not.
//
// It is also an HTTP proxy. S3 Control is addressed as ACCOUNT.HOST, which no resolver knows when HOST is a loopback
// address; a client that proxies through the front needs no resolver. Whatever host a call names, it goes to moto.
package awsfront

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Front is the handler, and takes the requests to behave as AWS does on a bad day.
type Front struct {
	moto          *httputil.ReverseProxy
	administrator aws.Config
	compute       *ec2.Client
	buckets       *s3.Client

	// mu lets one call through at a time: moto's stores are not safe for threads, and it gains nothing from them.
	mu         sync.Mutex
	launches   map[launchKey]launch
	facts      map[factKey][]string
	modified   map[string]int
	lent       map[string]bool // Interfaces that existed before the instance that has them.
	databases  map[databaseKey]database
	sessions   map[string]time.Time // When each ends, by its access key.
	conditions []*condition
}

// New returns a handler that forwards to the moto at host:port. administrator must reach that moto directly.
func New(moto string, administrator aws.Config) *Front {
	administrator.RetryMaxAttempts = 1
	return &Front{
		moto: &httputil.ReverseProxy{
			Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true},
			// The Host header is signed, so it stays.
			Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", moto },
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
				http.Error(w, err.Error(), http.StatusBadGateway)
			},
		},
		administrator: administrator,
		compute:       ec2.NewFromConfig(administrator),
		buckets:       s3.NewFromConfig(administrator, func(o *s3.Options) { o.UsePathStyle = true }),
		launches:      map[launchKey]launch{},
		facts:         map[factKey][]string{},
		modified:      map[string]int{},
		lent:          map[string]bool{},
		databases:     map[databaseKey]database{},
		sessions:      map[string]time.Time{},
	}
}

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if name, ok := strings.CutPrefix(r.URL.Path, controlPath); ok {
		f.control(w, r, name)
		return
	}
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

// call is one request to AWS. Only those of the query protocol have a form.
type call struct {
	*http.Request
	region, service string
	body            []byte
	form            url.Values
}

// action is the name of the call, where its protocol spells that out.
func (c call) action() string {
	target := c.Header.Get("X-Amz-Target")
	return cmp.Or(c.form.Get("Action"), target[strings.LastIndex(target, ".")+1:])
}

// here sends one of the front's own calls to the region of c.
func (c call) here(o *ec2.Options) { o.Region = c.region }

func (f *Front) answer(r *http.Request, body []byte) *httptest.ResponseRecorder {
	c := call{Request: r, body: body}
	c.region, c.service = scope(r)
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		c.form, _ = url.ParseQuery(string(body)) // moto answers a malformed one.
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	refused := f.refuseExpired(c)
	if refused != nil {
		return refused
	}
	if err := f.remember(c); err != nil {
		return failure(err)
	}
	switch c.service {
	case "ec2":
		return f.lag(c, f.answerEC2(c))
	case "sts":
		return f.noteSession(c, f.forward(r))
	case "rds":
		return f.lag(c, f.slowDatabases(c, f.answerRDS(c)))
	case "s3":
		if reply := cmp.Or(checkBucketTags(c), f.untagBucket(r)); reply != nil {
			return reply
		}
		return f.keepBucketTags(r, body)
	default:
		return f.lag(c, f.forward(r))
	}
}

// asAdministrator makes a call of the front's own, for when it needs the reply as moto spells it.
func (f *Front) asAdministrator(c call, service string, header http.Header, body string) *httptest.ResponseRecorder {
	r, err := http.NewRequestWithContext(c.Context(), http.MethodPost,
		aws.ToString(f.administrator.BaseEndpoint)+"/", strings.NewReader(body))
	if err != nil {
		return failure(err)
	}
	r.Header = header
	keys, err := f.administrator.Credentials.Retrieve(c.Context())
	if err == nil {
		err = v4.NewSigner().SignHTTP(c.Context(), keys, r,
			fmt.Sprintf("%x", sha256.Sum256([]byte(body))), service, c.region, time.Now())
	}
	if err != nil {
		return failure(err)
	}
	return f.forward(r)
}

func (f *Front) forward(r *http.Request) *httptest.ResponseRecorder {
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
