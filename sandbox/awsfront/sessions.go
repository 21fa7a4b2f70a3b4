package awsfront

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"time"
)

var (
	signingKey = regexp.MustCompile(`Credential=(\w+)/`)
	issuedKey  = regexp.MustCompile(`<AccessKeyId>(\w+)<`)
	issuedEnd  = regexp.MustCompile(`<Expiration>([^<]+)<`)
)

// ShortSessions has the sessions of the roles whose ARN contains some text last only so long, until end is called. AWS
// issues none under 15 minutes, which a test could not outlast.
func (f *Front) ShortSessions(text string, lasts time.Duration) (end func()) {
	return f.begin(wish{kind: shortSessions, tag: text, lasts: lasts})
}

// noteSession remembers when a new session ends, which moto does not.
func (f *Front) noteSession(c call, reply *httptest.ResponseRecorder) *httptest.ResponseRecorder {
	body := reply.Body.String()
	key, spelt := issuedKey.FindStringSubmatch(body), issuedEnd.FindStringSubmatch(body)
	if key == nil || spelt == nil {
		return reply
	}
	end, err := time.Parse(time.RFC3339, spelt[1])
	if err != nil {
		return failure(err)
	}
	for _, condition := range f.conditions {
		if condition.kind == shortSessions && strings.Contains(c.form.Get("RoleArn"), condition.tag) {
			end = time.Now().Add(condition.lasts).UTC()
		}
	}
	f.sessions[key[1]] = end
	reply.Body.Reset()
	reply.Body.WriteString(strings.Replace(body, spelt[0], "<Expiration>"+end.Format(time.RFC3339Nano)+"<", 1))
	reply.Header().Del("Content-Length")
	return reply
}

// refuseExpired returns nil unless a call is signed for a session that has ended. Each protocol has its own words.
func (f *Front) refuseExpired(c call) *httptest.ResponseRecorder {
	key := signingKey.FindStringSubmatch(c.Header.Get("Authorization"))
	if key == nil {
		return nil
	}
	end, isSession := f.sessions[key[1]]
	if !isSession || time.Now().Before(end) {
		return nil
	}
	const (
		message = "The security token included in the request is expired"
		expired = "<Error><Code>ExpiredToken</Code><Message>" + message + "</Message></Error>"
	)
	switch {
	case c.service == "ec2":
		return refusal(http.StatusBadRequest, "<Response><Errors><Error><Code>RequestExpired</Code>"+
			"<Message>Request has expired.</Message></Error></Errors></Response>")
	case c.service == "s3":
		return refusal(http.StatusBadRequest, expired)
	case c.form != nil:
		return refusal(http.StatusForbidden, "<ErrorResponse>"+expired+"</ErrorResponse>")
	default:
		return refusal(http.StatusBadRequest, `{"__type":"ExpiredTokenException","message":"`+message+`"}`)
	}
}
