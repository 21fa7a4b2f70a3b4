package api

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/rigger/rigger/api/internal/certificate"
	"github.com/rigger/rigger/internal/config"
)

// newWebServer returns a server without a handler. With a certificate, it speaks HTTP/2 as well.
func newWebServer(files config.TLS, log *slog.Logger) (*http.Server, error) {
	web := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		// Many calls share a connection, so one that has silently died is found by a ping.
		HTTP2:    &http.HTTP2Config{SendPingTimeout: 30 * time.Second, WriteByteTimeout: 30 * time.Second},
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	if files == (config.TLS{}) {
		return web, nil
	}
	follower, err := certificate.Follow(files, log)
	if err != nil {
		return nil, err
	}
	web.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: follower.Current}
	return web, nil
}

// serve returns nil once the server is shut down.
func serve(web *http.Server, listener net.Listener) (err error) {
	if web.TLSConfig == nil {
		err = web.Serve(listener)
	} else {
		err = web.ServeTLS(listener, "", "")
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
