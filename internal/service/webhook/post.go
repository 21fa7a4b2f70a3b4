package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/notice"
)

const (
	timeoutSeconds = 15 // Limit: seconds that a receiver of webhooks has to answer.
	timeout        = timeoutSeconds * time.Second
	longestPause   = 10 * time.Minute
	maxReplyBytes  = 64 << 10
)

// client follows no redirect, since only the configuration names an address.
var client = &http.Client{
	Timeout:       timeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// answer is what came of an attempt.
type answer struct {
	// failure is empty if the receiver took the event. It quotes neither the address nor the reply, which can echo that.
	failure string
	// pause is how long the receiver wants to be left alone.
	pause time.Duration
}

func (s *Sender) post(ctx context.Context, receiver config.Webhook, event resource.WebhookEvent) answer {
	event.Data.URL = s.pageOf(event)
	var payload any = event
	if receiver.Format == config.FormatSlack {
		payload = forSlack(event)
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return answer{failure: "The event cannot be written."}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, receiver.URL, bytes.NewReader(body))
	if err != nil {
		return answer{failure: "The address is not valid."}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Rigger")
	sign(request.Header, receiver.Keys(), event.ID, body)
	reply, err := client.Do(request)
	if err != nil {
		return answer{failure: explain(err)}
	}
	defer func() { _ = reply.Body.Close() }()
	_, _ = io.Copy(io.Discard, io.LimitReader(reply.Body, maxReplyBytes)) // So the connection serves again.
	switch reply.StatusCode / 100 {
	case 2:
		return answer{}
	case 3:
		return answer{failure: fmt.Sprintf("It answered %d, and Rigger follows no redirect.", reply.StatusCode)}
	}
	return answer{failure: fmt.Sprintf("It answered %d.", reply.StatusCode), pause: pauseOf(reply.Header)}
}

// sign follows the Standard Webhooks specification. The timestamp is that of the attempt.
func sign(header http.Header, keys [][]byte, id string, body []byte) {
	stamp := strconv.FormatInt(time.Now().Unix(), 10)
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", stamp)
	var signatures []string
	for _, key := range keys {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + stamp + "."))
		mac.Write(body)
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	if len(signatures) > 0 {
		header.Set("Webhook-Signature", strings.Join(signatures, " "))
	}
}

func pauseOf(header http.Header) time.Duration {
	var pause time.Duration
	asked := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(asked, 10, 32); err == nil {
		pause = time.Duration(seconds) * time.Second
	} else if until, err := http.ParseTime(asked); err == nil {
		pause = time.Until(until)
	}
	return min(max(pause, 0), longestPause)
}

// explain stands in for an error, whose own words hold the address.
func explain(err error) string {
	_, unknown := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	fault, known := errors.AsType[net.Error](err)
	switch {
	case unknown:
		return "Its host's name was not found."
	case untrusted:
		return "Its certificate is not trusted."
	case errors.Is(err, syscall.ECONNREFUSED):
		return "It refused the connection."
	case known && fault.Timeout():
		return fmt.Sprintf("It did not answer within %d seconds.", timeoutSeconds)
	}
	return "The connection failed."
}

func (s *Sender) pageOf(event resource.WebhookEvent) string {
	portal, data := s.Config.Backstage.AppURL, event.Data
	switch {
	case portal == "":
		return ""
	case event.Type == resource.EventDrift:
		return portal + notice.EntityPath(&resource.Resource{Name: data.Resource})
	case data.RunID != "":
		return portal + notice.RunPath(data.RunID)
	case data.BatchID != "":
		return portal + notice.BatchPath(data.BatchID)
	}
	return ""
}
