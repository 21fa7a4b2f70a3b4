package awsfront

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// untagBucket answers an S3 Control UntagResource whose keys hold a character such as a colon, and returns nil for any
// other call. moto decodes the query before it checks the signature, and so refuses every such call. The caller's
// policy goes unchecked.
func (f *Front) untagBucket(r *http.Request) *httptest.ResponseRecorder {
	bucket, ok := strings.CutPrefix(r.URL.Path, "/v20180820/tags/arn:aws:s3:::")
	if !ok || r.Method != http.MethodDelete || !strings.Contains(r.URL.RawQuery, "%") {
		return nil
	}
	current, err := f.buckets.GetBucketTagging(r.Context(), &s3.GetBucketTaggingInput{Bucket: &bucket})
	if err == nil {
		kept := slices.DeleteFunc(current.TagSet, func(tag types.Tag) bool {
			return slices.Contains(r.URL.Query()["tagKeys"], *tag.Key)
		})
		if len(kept) == 0 {
			_, err = f.buckets.DeleteBucketTagging(r.Context(), &s3.DeleteBucketTaggingInput{Bucket: &bucket})
		} else {
			_, err = f.buckets.PutBucketTagging(r.Context(), &s3.PutBucketTaggingInput{
				Bucket: &bucket, Tagging: &types.Tagging{TagSet: kept},
			})
		}
	}
	if err != nil {
		return refusal(http.StatusInternalServerError, err.Error())
	}
	reply := httptest.NewRecorder()
	reply.WriteHeader(http.StatusNoContent)
	return reply
}
