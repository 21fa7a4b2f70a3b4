package awsfront

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxTags        = 50
	maxKeyLength   = 128
	maxValueLength = 256
)

// checkTags holds the tags of any EC2 call against the limits. moto itself counts those that are added later.
func (f *Front) checkTags(c call) error {
	lists := []string{"Tag"}
	for _, specification := range members(c.form, "TagSpecification") {
		lists = append(lists, specification+"Tag")
	}
	for _, list := range lists {
		tags := members(c.form, list)
		if len(tags) > maxTags {
			return refuse("TagLimitExceeded", "The maximum number of Tags for a resource has been reached.")
		}
		for _, tag := range tags {
			switch key := c.form.Get(tag + "Key"); {
			case key == "":
				return refuse(invalidValue, "Tag key must not be empty")
			case utf8.RuneCountInString(key) > maxKeyLength:
				return refuse(invalidValue, "Tag key exceeds the maximum length of %d characters", maxKeyLength)
			case utf8.RuneCountInString(c.form.Get(tag+"Value")) > maxValueLength:
				return refuse(invalidValue, "Tag value exceeds the maximum length of %d characters", maxValueLength)
			case strings.HasPrefix(strings.ToLower(key), "aws:") && !f.byAdministrator(c):
				return refuse(invalidValue, "Tag keys starting with 'aws:' are reserved for internal use")
			}
		}
	}
	return nil
}

// byAdministrator tells the one caller who may stand in for AWS's own services, such as CloudFormation.
func (f *Front) byAdministrator(c call) bool {
	keys, err := f.administrator.Credentials.Retrieve(c.Context())
	return err == nil && strings.Contains(c.Header.Get("Authorization"), "Credential="+keys.AccessKeyID+"/")
}

// bucketTagText is the pattern of a tag in S3 Control's API reference. EC2 takes any character.
var bucketTagText = regexp.MustCompile(`^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$`)

// checkBucketTags refuses bad tags in CreateBucket, PutBucketTagging and TagResource, and returns nil otherwise.
func checkBucketTags(c call) *httptest.ResponseRecorder {
	onBucket := c.Method == http.MethodPut && !strings.Contains(strings.Trim(c.URL.Path, "/"), "/")
	onControl := c.Method == http.MethodPost && strings.HasPrefix(c.URL.Path, "/v20180820/tags/")
	var sent struct {
		Tags []tag `xml:"Tags>Tag"`
		Set  []tag `xml:"TagSet>Tag"`
	}
	if !onBucket && !onControl || xml.Unmarshal(c.body, &sent) != nil {
		return nil
	}
	invalid := func(code, message string) *httptest.ResponseRecorder {
		body := fmt.Sprintf("<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
		if onControl {
			body = "<ErrorResponse>" + body + "</ErrorResponse>"
		}
		return refusal(http.StatusBadRequest, body)
	}
	tags := slices.Concat(sent.Tags, sent.Set)
	if len(tags) > maxTags {
		return invalid("BadRequest", "Bucket tag count cannot be greater than 50")
	}
	for _, tag := range tags {
		switch {
		case tag.Key == "" || utf8.RuneCountInString(tag.Key) > maxKeyLength || !bucketTagText.MatchString(tag.Key):
			return invalid("InvalidTag", "The TagKey you have provided is invalid")
		case utf8.RuneCountInString(tag.Value) > maxValueLength || !bucketTagText.MatchString(tag.Value):
			return invalid("InvalidTag", "The TagValue you have provided is invalid")
		}
	}
	return nil
}

type tag struct{ Key, Value string }
