package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox"
)

func TestAnEstimateAgreesWithThePlanOverVariedInputs(t *testing.T) {
	s := newStack(t, withGoogle)
	type inputs = map[string]any
	inProject := func(blueprint string, given inputs) client.Request {
		request := from(blueprint, "", given)
		request.Region = sandbox.GoogleRegion
		return request
	}
	for i, request := range []client.Request{
		from("aws-ec2", "", inputs{"instance_type": "t3.small", "disk_size_gb": 100, "disk_iops": 4000}),
		from("aws-ec2", "", inputs{"instance_type": "t3.medium", "disk_type": "io2", "disk_iops": 500}),
		from("aws-rds-postgres", "", inputs{"multi_az": true, "storage_gb": 500, "instance_class": "db.m6g.large"}),
		from("aws-vpc", "", inputs{"nat": "per_zone", "zone_count": 3}),
		from("aws-vpc", "", nil),
		from("aws-s3-bucket", "", nil),
		from("aws-iam-role", "", inputs{"trusted_services": []string{"lambda.amazonaws.com"}}),
		inProject("gcp-compute-instance", inputs{"instance_type": "n2-standard-2", "disk_type": "pd-ssd", "disk_size_gb": 50}),
		inProject("gcp-storage-bucket", nil),
	} {
		request.Name, request.Preview = fmt.Sprintf("estimated-%d", i), true
		forecast, err := s.a.Forecast(t.Context(), request)
		require.NoError(t, err)
		run := s.await(s.submit(s.a, request), client.RunWaiting)
		t.Log(request.Blueprint, request.Inputs, forecast.CostAfter, run.Plan.CostAfter)
		s.requireEstimate(forecast.CostAfter, run.Plan.CostAfter)
	}
}
