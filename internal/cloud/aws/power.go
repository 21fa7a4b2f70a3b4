package aws

import (
	"context"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

const (
	recreateHint = "If it was terminated outside Rigger, apply to create a new one, or destroy the resource."
	// typeNotSpread is in EC2's answer to a start that comes too soon after a change of type.
	typeNotSpread = "LaunchPlan instance type does not match"
)

func (c *Client) describeState(ctx context.Context, id string) (state, reason string, err error) {
	instance, err := c.describe(ctx, id)
	if err != nil {
		return "", "", err
	}
	if instance.StateReason != nil {
		reason = aws.ToString(instance.StateReason.Message)
	}
	return string(instance.State.Name), reason, nil
}

func (c *Client) describe(ctx context.Context, id string) (*types.Instance, error) {
	reply, err := c.ec2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
	if err != nil {
		return nil, explain(ctx, err)
	}
	for _, reservation := range reply.Reservations {
		for _, instance := range reservation.Instances {
			if instance.State != nil {
				return &instance, nil
			}
		}
	}
	return nil, resource.Errorf(cloud.CodeMissing, "AWS does not list the instance %s.", id).WithHint(recreateHint)
}

// Instance returns an instance as it is now.
func (c *Client) Instance(ctx context.Context, id string) (resource.Snapshot, error) {
	instance, err := c.describe(ctx, id)
	if err != nil {
		return resource.Snapshot{}, err
	}
	object := c.object("aws_instance", "instance", nil, instance.InstanceId, instance.Tags)
	maps.Copy(object.Attributes, instanceTraits(*instance, nil))
	return resource.Snapshot{Type: object.Type, Attributes: object.Attributes}, nil
}

// SetType gives an instance a type and waits until EC2 shows it. Unless it has the type already, it is left stopped.
func (c *Client) SetType(ctx context.Context, id, instanceType string) error {
	for asked, tries := false, 1; ; tries++ {
		instance, err := c.describe(ctx, id)
		if err != nil || string(instance.InstanceType) == instanceType {
			return err
		}
		if !asked {
			if err := c.SetPower(ctx, id, false); err != nil {
				return err
			}
			_, err := c.ec2.ModifyInstanceAttribute(ctx,
				&ec2.ModifyInstanceAttributeInput{
					InstanceId: &id, InstanceType: &types.AttributeValue{Value: &instanceType},
				})
			asked = err == nil
			if !asked && !hasCode(err, "IncorrectInstanceState") {
				return explain(ctx, err)
			}
		}
		if err := periodic.Eager.Sleep(ctx, tries); err != nil {
			return err
		}
	}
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
	for tries := 1; ; tries++ {
		state, reason, err := c.describeState(ctx, instanceID)
		switch {
		case err != nil:
			return err
		case state == wanted:
			return nil
		case state == "terminated" || state == "shutting-down":
			return resource.Errorf(cloud.CodeMissing, "The instance %s is terminated.", instanceID).
				WithHint(recreateHint)
		case state != opposite:
			moved = asked
		case moved:
			return resource.Errorf(CodeRefused, "The instance %s is %s again: %q.", instanceID, state, reason).
				WithHint("Remove the cause in AWS, then retry.")
		default:
			if err := c.switchPower(ctx, instanceID, running); err == nil {
				asked = true
			} else if !hasCode(err, "IncorrectInstanceState") && !strings.Contains(err.Error(), typeNotSpread) {
				return explain(ctx, err)
			}
		}
		if err := periodic.Eager.Sleep(ctx, tries); err != nil {
			return err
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
