// Package certificate reads the API's certificate, and follows its renewals.
package certificate

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/config"
)

// rereadAfter keeps a flood of handshakes off the disk.
const rereadAfter = time.Second

// Follower holds the latest pair of files that made a certificate.
type Follower struct {
	files config.TLS
	log   *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
	// fault is what was last logged as wrong with the files.
	fault string
}

// Follow fails unless the files make a certificate now.
func Follow(files config.TLS, log *slog.Logger) (*Follower, error) {
	first, err := load(files)
	if err != nil {
		return nil, err
	}
	return &Follower{files: files, log: log, current: first, readAt: time.Now()}, nil
}

// Current answers a handshake. While a renewal is half written or broken, the certificate before it stays.
func (f *Follower) Current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) >= rereadAfter {
		f.reread()
	}
	return f.current, nil
}

func (f *Follower) reread() {
	f.readAt = time.Now()
	latest, err := load(f.files)
	if err != nil {
		if err.Error() != f.fault {
			f.log.Warn("the earlier certificate stays in use", "error", err)
		}
		f.fault = err.Error()
		return
	}
	if !latest.Leaf.Equal(f.current.Leaf) {
		f.log.Info("a new certificate is in use", "expires", latest.Leaf.NotAfter)
	}
	f.current, f.fault = latest, ""
}

func load(files config.TLS) (*tls.Certificate, error) {
	chain, err := readPEM(files.CertFile)
	if err != nil {
		return nil, fmt.Errorf("reading api.tls.cert_file: %w", err)
	}
	key, err := readPEM(files.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("reading api.tls.key_file: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("api.tls.cert_file and key_file are not a certificate and its unencrypted key: %w", err)
	}
	return &pair, nil
}

// readPEM drops byte order marks, each of which would hide the block after it.
func readPEM(path string) ([]byte, error) {
	text, err := os.ReadFile(path) //nolint:gosec // The operator names the file.
	return bytes.ReplaceAll(text, []byte("\uFEFF"), nil), err
}
