package gcpfront

import (
	"bufio"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
)

// tunnel answers, as a proxy, for the hosts that Vault calls. It passes nothing on, and refuses every other host.
func (f *Front) tunnel(w http.ResponseWriter, r *http.Request) {
	if !slices.Contains(proxied, r.URL.Hostname()) {
		http.Error(w, "The sandbox does not play "+r.Host, http.StatusForbidden)
		return
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	secure := tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{f.certificate}})
	defer secure.Close()
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	request, err := http.ReadRequest(bufio.NewReader(secure))
	if err != nil {
		return
	}
	recorded := httptest.NewRecorder()
	f.ServeHTTP(recorded, request)
	reply := recorded.Result()
	reply.Close = true
	_ = reply.Write(secure)
}
