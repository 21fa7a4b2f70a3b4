package awsfront

import (
	"net/http"
	"net/http/httptest"
	"net/url"
)

const parameterMismatch = `<Response><Errors><Error><Code>IdempotentParameterMismatch</Code>` +
	`<Message>Arguments on this idempotent request are inconsistent with arguments used in previous request(s).</Message>` +
	`</Error></Errors></Response>`

type launchKey struct{ region, clientToken string }

type launch struct {
	parameters string
	reply      *httptest.ResponseRecorder
}

// launchOnce answers a repeated RunInstances with the first reply. moto would launch again.
func (f *front) launchOnce(r *http.Request, region string, body []byte) *httptest.ResponseRecorder {
	form, err := url.ParseQuery(string(body))
	key := launchKey{region, form.Get("ClientToken")}
	if err != nil || form.Get("Action") != "RunInstances" || key.clientToken == "" {
		return f.forward(r)
	}
	if first, seen := f.launches[key]; seen {
		if first.parameters != form.Encode() {
			return refusal(http.StatusBadRequest, parameterMismatch)
		}
		return first.reply
	}
	reply := f.forward(r)
	if reply.Code == http.StatusOK {
		f.launches[key] = launch{form.Encode(), reply}
	}
	return reply
}
