package request_test

import (
	"testing"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestARoleIsGrantedOnlyWhatItRefersTo(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	const files, theirs = "arn:aws:s3:::files", "arn:aws:s3:::theirs"
	of := func(blueprint, name string, inputs map[string]any) resource.Request {
		request := st.VM(name, "dev", inputs)
		request.Blueprint = blueprint
		return request
	}
	role := func(reference string, value any) resource.Request {
		request := of("aws-iam-role", "role", map[string]any{"bucket_arn": value})
		request.References = map[string]string{"bucket_arn": reference}
		return request
	}
	refused := func(request resource.Request) {
		t.Helper()
		w.Refuses(st.DevA, request, resource.CodeInvalid, "only a reference to aws-s3-bucket.arn")
	}
	w.Do(st.DevA, of("aws-s3-bucket", "files", nil))
	w.Edit("files", func(res *resource.Resource) { res.Outputs = map[string]any{"arn": files, "bucket_name": theirs} })
	w.Do(st.DevA, of("aws-sqs-queue", "imitation", nil))
	w.Edit("imitation", func(res *resource.Resource) { res.Outputs = map[string]any{"arn": theirs} })

	refused(role("", theirs))
	refused(role("imitation.arn", nil))
	refused(role("files.bucket_name", nil))
	w.Do(st.DevA, role("Files.ARN", nil))
	refused(of("aws-iam-role", "role", map[string]any{"bucket_arn": theirs}))
	w.Do(st.DevA, role("", files))
}
