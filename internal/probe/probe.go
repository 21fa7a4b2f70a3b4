// Package probe tells whether a process can work: by routes for a supervisor, and by checks for rigger doctor.
package probe

import (
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/singleflight"
)

// Mount adds /healthz, /readyz and /metrics. The process is ready while ping succeeds.
func Mount(router chi.Router, ping func(context.Context) error) {
	ok := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) }
	router.Get("/healthz", ok)
	// Anybody may ask, so those who ask at once share one connection to the database.
	var pings singleflight.Group
	router.Get("/readyz", func(w http.ResponseWriter, r *http.Request) {
		_, err, _ := pings.Do("", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), 2*time.Second)
			defer cancel()
			return nil, ping(ctx)
		})
		if err != nil {
			http.Error(w, "the database or the API does not answer", http.StatusServiceUnavailable)
			return
		}
		ok(w, r)
	})
	router.Handle("/metrics", promhttp.Handler())
}
