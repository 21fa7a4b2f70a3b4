package resource

import (
	"fmt"
	"net/url"
	"strings"
	"time"
)

// Stray is an AWS object that carries Rigger's tag and that no state holds.
type Stray struct {
	AccountID      string    `json:"account_id"`
	Region         string    `json:"region"`
	Type           string    `json:"type"`
	CloudID        string    `json:"cloud_id"`
	ResourceID     string    `json:"resource_id"`
	FirstSeen      time.Time `json:"first_seen"`
	ResourceName   string    `json:"resource_name,omitempty"`
	ResourceStatus Status    `json:"resource_status,omitempty"`
	LastRunID      string    `json:"last_run_id,omitempty"`
	// Unsettled is set while the resource's last apply is unfinished.
	Unsettled bool `json:"-"`

	ConsoleURL string `json:"console_url,omitempty" db:"-"`
	Advice     string `json:"advice,omitempty" db:"-"`
}

// Explain fills in where the stray can be seen and what to do about it.
func (s *Stray) Explain() {
	s.ConsoleURL = s.consoleURL()
	const settle = "delete it in AWS, or remove its " + TagID + " tag to keep it."
	switch {
	case s.ResourceName == "":
		s.Advice = "Another installation of Rigger made it, or this one did after the backup that it was restored from. " +
			"Unless another manages it, " + settle
	case s.ResourceStatus == Destroyed || s.ResourceStatus == Released:
		s.Advice = fmt.Sprintf("%s was %s, and this is left. Check what it holds, then %s", s.ResourceName, s.ResourceStatus, settle)
	case s.Unsettled:
		s.Advice = fmt.Sprintf("The last change to %s did not finish. Apply or destroy %[1]s, and Rigger takes this in or says why it cannot.", s.ResourceName)
	default:
		s.Advice = fmt.Sprintf("It has the tags of %s, perhaps as a copy, but is no part of it. Ask its owner, then %s", s.ResourceName, settle)
	}
}

func (s *Stray) consoleURL() string {
	const console = "https://console.aws.amazon.com/"
	region, id := "?region="+url.QueryEscape(s.Region), url.QueryEscape(s.CloudID)
	switch {
	case strings.HasPrefix(s.CloudID, "arn:"):
		return console + "go/view?arn=" + id
	case s.Type == "aws_instance":
		return console + "ec2/home" + region + "#InstanceDetails:instanceId=" + id
	case s.Type == "aws_security_group":
		return console + "ec2/home" + region + "#SecurityGroup:groupId=" + id
	}
	return console + "resource-groups/tag-editor/find-resources" + region
}
