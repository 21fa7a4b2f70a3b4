package faultproxy

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"maps"
	"math"
	"net/http"
	"time"
)

const untilRemoved = time.Duration(math.MaxInt64)

// Fault is what happens to a call in place of a plain forward.
type Fault struct {
	forwardFirst bool
	pause        time.Duration
	answer       func(http.ResponseWriter, Call)
}

// DropRequest closes the connection without forwarding.
func DropRequest() Fault { return Fault{answer: hangUp} }

// DropReply forwards the call, then closes the connection without a reply.
func DropReply() Fault { return Fault{forwardFirst: true, answer: hangUp} }

// HoldRequest forwards the call only when the rule is removed, and never if the caller has gone by then.
func HoldRequest() Fault { return Fault{pause: untilRemoved} }

// HoldReply forwards the call and keeps the reply until the rule is removed.
func HoldReply() Fault { return Delay(untilRemoved) }

// Delay forwards the call and keeps the reply for a while.
func Delay(d time.Duration) Fault { return Fault{forwardFirst: true, pause: d} }

// Answer replies without forwarding. header may be nil.
func Answer(status int, header http.Header, body string) Fault {
	return Fault{answer: func(w http.ResponseWriter, _ Call) {
		maps.Copy(w.Header(), header)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}}
}

// AWSError replies without forwarding, in the format of the service that was called.
func AWSError(status int, code, message string) Fault {
	return Fault{answer: func(w http.ResponseWriter, call Call) {
		w.WriteHeader(status)
		if call.Header.Get("X-Amz-Target") != "" {
			_ = json.NewEncoder(w).Encode(map[string]string{"__type": code, "message": message})
			return
		}
		envelope := "<ErrorResponse>%s</ErrorResponse>"
		switch call.Service {
		case "ec2":
			envelope = "<Response><Errors>%s</Errors></Response>"
		case "s3":
			envelope = "%s"
		}
		fmt.Fprintf(w, envelope, "<Error><Code>"+code+"</Code><Message>"+html.EscapeString(message)+"</Message></Error>")
	}}
}

// Throttle refuses the call as the service does when its rate limit is passed. A forge asks for a second's pause.
func Throttle() Fault {
	return Fault{answer: func(w http.ResponseWriter, call Call) {
		refusal := AWSError(http.StatusBadRequest, "ThrottlingException", "Rate exceeded")
		switch call.Service {
		case "":
			header := http.Header{"Retry-After": {"1"}, "Content-Type": {"application/json"}}
			refusal = Answer(http.StatusTooManyRequests, header, `{"message": "You have exceeded a secondary rate limit."}`)
		case "ec2":
			refusal = AWSError(http.StatusServiceUnavailable, "RequestLimitExceeded", "Request limit exceeded.")
		case "s3":
			refusal = AWSError(http.StatusServiceUnavailable, "SlowDown", "Please reduce your request rate.")
		}
		refusal.answer(w, call)
	}}
}

func hangUp(http.ResponseWriter, Call) { panic(http.ErrAbortHandler) }
