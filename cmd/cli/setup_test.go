package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/rigger/rigger/client"
)

// script is a local API that gives set answers and remembers what it was sent.
type script struct {
	*http.ServeMux

	mu    sync.Mutex
	posts []string
}

func newScript(t *testing.T) *script {
	s := &script{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			s.mu.Lock()
			s.posts = append(s.posts, r.URL.Path+" "+string(body))
			s.mu.Unlock()
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("RIGGER_URL", server.URL)
	t.Setenv("RIGGER_TOKEN", "secret")
	s.refuse("/", http.StatusNotFound, client.CodeNotFound)
	return s
}

func (s *script) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.posts
}

func (s *script) answer(pattern string, body any) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(body) })
}

func (s *script) refuse(pattern string, status int, code string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]string{"code": code, "detail": "The cause.", "hint": "The next step."})
	})
}

func page[T any](items ...T) client.Page[T] { return client.Page[T]{Items: items} }

func event(w io.Writer, name string, data any) {
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, literal(data))
}

var web = &client.Resource{
	ID: "id-1", Name: "web-1", Blueprint: "aws-ec2", Status: client.Ready,
	Spec: client.Spec{BlueprintDigest: "held"}, Outputs: map[string]any{"instance_id": "i-1"},
}

// play has every request start the run r1 of web-1, which logs a line and takes on the status of end. If that is a
// wait, a decision ends the run.
func (s *script) play(end client.Run) {
	end.ID, end.ResourceID, end.ResourceName = "r1", web.ID, web.Name
	if end.Action == "" {
		end.Action = client.Apply
	}
	queued := end
	queued.Status = client.RunQueued
	s.answer("POST /v1/requests", client.Submission{Resource: web, Run: &queued})
	s.answer("POST /v1/requests/validate", web)
	s.answer("POST /v1/runs/r1/{decision}", queued)
	s.answer("GET /v1/runs/r1", end)
	s.answer("GET /v1/resources/id-1", web)
	s.answer("GET /v1/resources/web-1", web)
	s.HandleFunc("GET /v1/runs/r1/logs", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "text/event-stream" {
			_ = json.NewEncoder(w).Encode(page[client.LogLine]())
			return
		}
		if r.FormValue("after") == "" {
			event(w, "log", client.LogLine{Seq: 1, Text: "hello\x1b]0;title\a"})
		}
		now := end
		for verb, status := range map[string]client.RunStatus{"/approve": client.RunSucceeded, "/reject": client.RunCancelled} {
			if strings.Contains(strings.Join(s.sent(), ""), verb) {
				now.Status = status
			}
		}
		if now.Status.Finished() {
			event(w, "end", now)
			return
		}
		event(w, "run", now)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
}

type output struct {
	code           int
	stdout, stderr string
}

// piped runs a command line without a terminal.
func piped(t *testing.T, args ...string) output {
	return invoke(t.Context(), false, "", args)
}

// typed runs a command line for a person who types the answer.
func typed(t *testing.T, answer string, args ...string) output {
	return invoke(t.Context(), true, answer, args)
}

func invoke(ctx context.Context, interactive bool, stdin string, args []string) output {
	var stdout, stderr strings.Builder
	a := newApp(strings.NewReader(stdin), &stdout, &stderr)
	a.interactive = interactive
	return output{a.execute(ctx, "1.2.3", args, nil), stdout.String(), stderr.String()}
}
