package terraform

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rigger/rigger/internal/cloud"
)

// keyring hands the credentials in use to one workspace's provider. Only whoever can read that provider's environment
// can ask, and the credentials that may write are not there before the plan has passed.
type keyring struct {
	http.Server
	fetch         *cloud.Fetch
	url           string
	authorization string
	keys          atomic.Pointer[map[string]string]
}

func openKeyring(ctx context.Context, fetch *cloud.Fetch) (*keyring, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listening for the provider: %w", err)
	}
	k := &keyring{fetch: fetch, url: "http://" + listener.Addr().String() + "/", authorization: rand.Text()}
	k.Handler, k.ReadHeaderTimeout = k, 10*time.Second
	go func() { _ = k.Serve(listener) }()
	return k, nil
}

func (k *keyring) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	keys := k.keys.Load()
	if keys == nil || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(k.authorization)) != 1 {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(k.fetch.Reply(*keys))
}
