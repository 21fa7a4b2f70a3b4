// Package awsrights answers the two questions about rights that rigger doctor asks and moto lacks: IAM's policy
// simulation, and which key encrypts new EBS volumes.
package awsrights

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

var signedFor = regexp.MustCompile(`/([^/]+)/(?:iam|ec2)/aws4_request`)

type handler struct {
	next          http.Handler
	administrator func(region string) aws.Config
	// defaultKeys holds a key's ARN by region.
	defaultKeys  sync.Map
	organization *atomic.Bool
}

// New stands before next, which still checks each caller's signature and rights. While organization is set, the
// account is under an organization's policy that limits regions.
func New(next http.Handler, administrator func(region string) aws.Config, organization *atomic.Bool) http.Handler {
	return &handler{next: next, administrator: administrator, organization: organization}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scope := signedFor.FindStringSubmatch(r.Header.Get("Authorization"))
	if scope == nil {
		h.next.ServeHTTP(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	form, _ := url.ParseQuery(string(body))
	reply := httptest.NewRecorder()
	h.next.ServeHTTP(reply, r)

	// moto fails on an action that it lacks only after it has let the caller in.
	lacking, region := reply.Code == http.StatusInternalServerError, scope[1]
	switch action := form.Get("Action"); {
	case action == "SimulatePrincipalPolicy" && lacking:
		answer, err := simulate(r.Context(), iam.NewFromConfig(h.administrator(region)), form, h.organization.Load())
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			answer = "<ErrorResponse><Error><Code>InvalidInput</Code><Message>" +
				html.EscapeString(err.Error()) + "</Message></Error></ErrorResponse>"
		}
		_, _ = io.WriteString(w, answer)
		return
	case action == "GetEbsDefaultKmsKeyId" && lacking:
		key, _ := h.defaultKeys.LoadOrStore(region, "alias/aws/ebs")
		fmt.Fprintf(w, "<GetEbsDefaultKmsKeyIdResponse><kmsKeyId>%s</kmsKeyId></GetEbsDefaultKmsKeyIdResponse>", key)
		return
	case action == "ModifyEbsDefaultKmsKeyId" && reply.Code == http.StatusOK:
		var changed struct {
			Key string `xml:"kmsKeyId"`
		}
		if xml.Unmarshal(reply.Body.Bytes(), &changed) == nil {
			h.defaultKeys.Store(region, changed.Key)
		}
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}
