package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// fetch reads the whole answer to a GET, and decodes it unless out is nil.
func fetch(ctx context.Context, url, token string, out any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	switch {
	case err != nil:
		return err
	case reply.StatusCode != http.StatusOK:
		return fmt.Errorf("%s answered %s: %.300s", url, reply.Status, body)
	case out == nil:
		return nil
	}
	return json.Unmarshal(body, out)
}
