package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Ports come from below the range that the kernel gives to outgoing connections, so that none is taken between
// the choice and the server's start, or during a restart.
const firstPort, lastPort = 12000, 32000

var chosenPorts sync.Map

// client ignores the user's proxy settings.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}

// FreeAddress returns a loopback host:port that nothing listens on.
func FreeAddress() (address string, err error) {
	for range 200 {
		address = "127.0.0.1:" + strconv.Itoa(firstPort+rand.IntN(lastPort-firstPort))
		if _, taken := chosenPorts.LoadOrStore(address, true); taken {
			continue
		}
		var listener net.Listener
		listener, err = net.Listen("tcp", address)
		if err == nil {
			return address, listener.Close()
		}
	}
	return "", fmt.Errorf("finding a free loopback port: %w", err)
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// callJSON sends in and decodes the reply into out. Either may be nil.
func callJSON(ctx context.Context, method, url, authorization string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	reply, err := send(request)
	if err != nil || out == nil {
		return err
	}
	if text, raw := out.(*Text); raw {
		*text = Text(reply)
		return nil
	}
	return json.Unmarshal(reply, out)
}

// Text receives a reply as it is, where any other type has it decoded.
type Text string

// send returns the body of a successful reply.
func send(request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s: %.500s", request.Method, request.URL, response.Status, body)
	}
	return body, err
}

// answers is a readiness check for url.
func answers(url string) func(context.Context) error {
	return func(ctx context.Context) error { return callJSON(ctx, http.MethodGet, url, "", nil, nil) }
}

// eventually repeats attempt until it succeeds, and returns its last error after a few minutes.
func eventually(ctx context.Context, attempt func(context.Context) error) error {
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, attempt(ctx) },
		backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)), backoff.WithMaxElapsedTime(3*time.Minute))
	return err
}
