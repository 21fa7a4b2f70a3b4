package backstage

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

const maxReplyBytes = 1 << 20

// The client follows no redirect: keys are trusted for where they come from.
var client = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// getJSON decodes a 200 reply into v. It returns the status of any reply, and zero if none came.
func getJSON(ctx context.Context, url, token string, v any) (int, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := client.Do(req)
	if err != nil {
		return 0, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return resp.StatusCode, fmt.Errorf("%s answered %s", req.URL.Path, resp.Status)
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxReplyBytes)).Decode(v); err != nil {
		return resp.StatusCode, fmt.Errorf("reading %s: %w", req.URL.Path, err)
	}
	return resp.StatusCode, nil
}

func unavailable(cause error) *resource.Error {
	err := resource.Errorf(resource.CodeUnavailable, "Rigger could not ask Backstage about the token: %v.", cause).
		WithHint("Try again shortly. If it persists, check backstage.url.")
	err.Temporary = true
	return err
}
