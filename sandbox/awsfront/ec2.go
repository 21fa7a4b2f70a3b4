package awsfront

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/smithy-go"
)

const invalidValue = "InvalidParameterValue"

// answerEC2 refuses what EC2 would, and has moto do the rest.
func (f *Front) answerEC2(c call) *httptest.ResponseRecorder {
	var err error
	switch c.action() {
	case "RunInstances":
		return f.launchOnce(c)
	case "ModifyVolume":
		return f.modifyVolume(c)
	case "StartInstances":
		err = f.checkStart(c)
	case "StopInstances":
		err = f.checkStop(c)
	case "ModifyInstanceAttribute":
		if err = f.checkModification(c); err == nil && c.form.Has("UserData.Value") {
			// moto decodes this value twice. A changed call needs a new signature, so the caller's policy goes unchecked.
			c.form.Set("UserData.Value", base64.StdEncoding.EncodeToString([]byte(c.form.Get("UserData.Value"))))
			return f.asAdministrator(c, "ec2", formHeader(), c.form.Encode())
		}
	case "CreateVolume":
		err = cmp.Or(f.checkTags(c), diskIn(c.form, "", "Size").check())
	case "DetachNetworkInterface":
		err = f.checkDetach(c)
	case "DeleteSecurityGroup":
		err = f.checkGroupUnused(c)
	case "CreateSecurityGroup":
		err = cmp.Or(f.checkTags(c), checkDescription("security group", c.form.Get("GroupDescription")))
	case "AuthorizeSecurityGroupIngress", "AuthorizeSecurityGroupEgress", "ModifySecurityGroupRules",
		"UpdateSecurityGroupRuleDescriptionsIngress", "UpdateSecurityGroupRuleDescriptionsEgress":
		err = cmp.Or(f.checkTags(c), checkRules(c.form))
	default:
		if strings.HasPrefix(c.action(), "Create") {
			err = f.checkTags(c)
		}
	}
	if err != nil {
		return failure(err)
	}
	reply := f.forward(c.Request)
	if reply.Code == http.StatusOK {
		f.listDatabaseInterfaces(c, reply)
		if err := cmp.Or(f.mirrorGroups(c), f.dropInterfaces(c)); err != nil {
			return failure(err)
		}
	}
	return reply
}

// refuse makes one of EC2's errors.
func refuse(code, format string, args ...any) error {
	return &smithy.GenericAPIError{Code: code, Message: fmt.Sprintf(format, args...)}
}

// failure spells an error as EC2 does. When moto refuses a look-up of the front's, say of an instance that does not
// exist, that is the answer to the call as well.
func failure(err error) *httptest.ResponseRecorder {
	status, code, message := http.StatusInternalServerError, "InternalError", err.Error()
	if refused, ok := errors.AsType[smithy.APIError](err); ok {
		code, message = refused.ErrorCode(), refused.ErrorMessage()
		if code != noCapacity {
			status = http.StatusBadRequest
		}
	}
	return refusal(status,
		fmt.Sprintf(`<Response><Errors><Error><Code>%s</Code><Message>%s</Message></Error></Errors><RequestID>front</RequestID></Response>`,
			code, html.EscapeString(message)))
}

// members returns the prefixes of a list's items, such as "Filter.1." for "Filter".
func members(form url.Values, list string) []string {
	found := map[string]bool{}
	for key := range form {
		if rest, ok := strings.CutPrefix(key, list+"."); ok {
			index, _, _ := strings.Cut(rest, ".")
			found[list+"."+index+"."] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// values returns a list of plain values.
func values(form url.Values, list string) (found []string) {
	for _, prefix := range members(form, list) {
		found = append(found, form.Get(strings.TrimSuffix(prefix, ".")))
	}
	return found
}

// number is 0 for a parameter that is absent.
func number(form url.Values, key string) int32 {
	n, _ := strconv.ParseInt(form.Get(key), 10, 32)
	return int32(n)
}

func formHeader() http.Header {
	return http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
}
