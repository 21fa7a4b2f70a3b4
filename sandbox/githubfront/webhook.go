package githubfront

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
)

// deliveryTimeout is how long GitHub waits for an answer. It never sends an event again by itself.
const deliveryTimeout = 10 * time.Second

// Relay returns an address for a webhook of Gitea's. What arrives there is delivered to url as the App's event, signed
// with secret.
func (f *Front) Relay(url, secret string) string {
	path := "/relay-" + rand.Text()
	f.mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		name := r.Header.Get("X-Gitea-Event")
		var event object
		var subscribed bool
		f.Adjust(func(rules *Rules) { subscribed = slices.Contains(rules.Events, name) })
		err := json.NewDecoder(r.Body).Decode(&event)
		if err == nil && subscribed {
			err = f.deliver(r.Context(), url, secret, name, event)
		}
		if err != nil {
			refuse(w, err)
		}
	})
	return f.URL + path
}

func (f *Front) deliver(ctx context.Context, url, secret, name string, event object) error {
	event["installation"] = object{"id": InstallationID}
	if pull := field[object](event, "pull_request"); pull != nil {
		reshapePull(pull)
	}
	if event["action"] == "synchronized" {
		event["action"] = "synchronize"
	}
	body, err := json.Marshal(f.reshape(event))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	signature := hmac.New(sha256.New, []byte(secret))
	signature.Write(body)
	for header, value := range map[string]string{
		"Content-Type": "application/json", "User-Agent": "GitHub-Hookshot/sandbox",
		"X-GitHub-Event": name, "X-GitHub-Delivery": uuid.NewString(),
		"X-GitHub-Hook-Installation-Target-Type": "integration", "X-GitHub-Hook-Installation-Target-ID": strconv.Itoa(AppID),
		"X-Hub-Signature-256": fmt.Sprintf("sha256=%x", signature.Sum(nil)),
	} {
		request.Header.Set(header, value)
	}
	response, err := f.client.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
