package awsfront

import (
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// keepBucketTags sets the tags that came with a CreateBucket, which moto drops.
func (f *Front) keepBucketTags(r *http.Request, body []byte) *httptest.ResponseRecorder {
	reply := f.forward(r)
	bucket := strings.Trim(r.URL.Path, "/")
	if r.Method != http.MethodPut || reply.Code != http.StatusOK || strings.Contains(bucket, "/") {
		return reply
	}
	var creation struct {
		XMLName xml.Name    `xml:"CreateBucketConfiguration"`
		Tags    []types.Tag `xml:"Tags>Tag"`
	}
	if xml.Unmarshal(body, &creation) != nil || len(creation.Tags) == 0 {
		return reply
	}
	_, err := f.buckets.PutBucketTagging(r.Context(), &s3.PutBucketTaggingInput{
		Bucket: &bucket, Tagging: &types.Tagging{TagSet: creation.Tags},
	})
	if err != nil {
		return refusal(http.StatusInternalServerError, err.Error())
	}
	return reply
}
