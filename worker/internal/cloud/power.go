package cloud

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/rigger/rigger/internal/resource"
)

const (
	recreateHint = "If it was terminated outside Rigger, apply to create a new one, or destroy the resource."
	firstPoll    = 100 * time.Millisecond
	slowestPoll  = 2 * time.Second
)

// InstanceState returns pending, running, stopping, stopped, shutting-down or terminated. An instance that AWS does not
// list gives CodeMissing.
func (c *Client) InstanceState(ctx context.Context, id string) (string, error) {
	state, _, err := c.describeState(ctx, id)
	return state, err
}

func (c *Client) describeState(ctx context.Context, id string) (state, reason string, err error) {
	reply, err := c.ec2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
	if err != nil {
		return "", "", explain(ctx, err)
	}
	for _, reservation := range reply.Reservations {
		for _, instance := range reservation.Instances {
			if instance.StateReason != nil && instance.StateReason.Message != nil {
				reason = *instance.StateReason.Message
			}
			if instance.State != nil {
				return string(instance.State.Name), reason, nil
			}
		}
	}
	return "", "", resource.Errorf(CodeMissing, "AWS does not list the instance %s.", id).WithHint(recreateHint)
}

// SetPower starts or stops an instance and waits until it has, for as long as ctx allows. It can be repeated, and it
// lets a change that is under way finish first.
func (c *Client) SetPower(ctx context.Context, instanceID string, running bool) error {
	wanted, opposite := "stopped", "running"
	if running {
		wanted, opposite = opposite, wanted
	}
	// EC2 may show the old state for a moment after it was asked, so only a return to that state is a failure.
	asked, moved := false, false
	for pause := firstPoll; ; pause = min(2*pause, slowestPoll) {
		state, reason, err := c.describeState(ctx, instanceID)
		switch {
		case err != nil:
			return err
		case state == wanted:
			return nil
		case state == "terminated" || state == "shutting-down":
			return resource.Errorf(CodeMissing, "The instance %s is terminated.", instanceID).WithHint(recreateHint)
		case state != opposite:
			moved = asked
		case moved:
			return resource.Errorf(CodeRefused, "The instance %s is %s again: %q.", instanceID, state, reason).
				WithHint("Remove the cause in AWS, then retry.")
		default:
			if err := c.switchPower(ctx, instanceID, running); err == nil {
				asked = true
			} else if !hasCode(err, "IncorrectInstanceState") {
				return explain(ctx, err)
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Client) switchPower(ctx context.Context, id string, running bool) (err error) {
	if running {
		_, err = c.ec2.StartInstances(ctx, &ec2.StartInstancesInput{InstanceIds: []string{id}})
	} else {
		_, err = c.ec2.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}})
	}
	return err
}
