package awsfront

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

type listedKey struct{ action, id string }

// listed is one entry of a listing, with its text as moto sent it.
type listed struct {
	id, text string
	tags     []tag
}

// has reports whether the object has a tag, with one of some values if any are given.
func (l listed) has(key string, values []string) bool {
	return slices.ContainsFunc(l.tags, func(t tag) bool {
		return t.Key == key && (len(values) == 0 || slices.Contains(values, t.Value))
	})
}

// listing is the protocol of a call that can lag.
type listing interface {
	// ask makes the call for a page of everything that is alive.
	ask(action, token string) (service string, header http.Header, body string)
	read(reply []byte) (objects []listed, next string, err error)
	write(action string, objects []listed, next string) []byte
	byID(c call) bool
	// selects applies the filters of a call. It says no to one that it does not know.
	selects(c call, object listed) bool
}

var listings = map[string]listing{
	"GetResources":           taggingListing{},
	"DescribeInstances":      ec2Listing{"reservationSet", "InstanceId"},
	"DescribeSecurityGroups": ec2Listing{"securityGroupInfo", "GroupId"},
	"DescribeVolumes":        ec2Listing{"volumeSet", "VolumeId"},
}

type ec2Listing struct{ set, idParameter string }

func (l ec2Listing) ask(action, token string) (string, http.Header, string) {
	form := url.Values{"Action": {action}, "Version": {"2016-11-15"}}
	if token != "" {
		form.Set("NextToken", token)
	}
	if action == "DescribeInstances" {
		form.Set("Filter.1.Name", "instance-state-name")
		form.Set("Filter.1.Value.1", "running")
		form.Set("Filter.1.Value.2", "stopped")
	}
	return "ec2", formHeader(), form.Encode()
}

type ec2Item struct {
	Text        string    `xml:",innerxml"`
	Reservation string    `xml:"reservationId"`
	Group       string    `xml:"groupId"`
	Volume      string    `xml:"volumeId"`
	Instances   []ec2Item `xml:"instancesSet>item"`
	Tags        []struct {
		Key   string `xml:"key"`
		Value string `xml:"value"`
	} `xml:"tagSet>item"`
}

func (l ec2Listing) read(reply []byte) (objects []listed, next string, err error) {
	var page struct {
		Next string `xml:"nextToken"`
		Sets []struct {
			Items []ec2Item `xml:"item"`
		} `xml:",any"`
	}
	err = xml.Unmarshal(reply, &page)
	for _, set := range page.Sets {
		for _, item := range set.Items {
			object := listed{id: item.Reservation + item.Group + item.Volume, text: item.Text}
			for _, tagged := range append(item.Instances, item) {
				for _, t := range tagged.Tags {
					object.tags = append(object.tags, tag(t))
				}
			}
			objects = append(objects, object)
		}
	}
	return objects, page.Next, err
}

func (l ec2Listing) write(action string, objects []listed, next string) []byte {
	page := fmt.Appendf(nil, "<%sResponse><%s>", action, l.set)
	for _, object := range objects {
		page = fmt.Appendf(page, "<item>%s</item>", object.text)
	}
	page = fmt.Appendf(page, "</%s>", l.set)
	if next != "" {
		page = fmt.Appendf(page, "<nextToken>%s</nextToken>", next)
	}
	return fmt.Appendf(page, "</%sResponse>", action)
}

func (l ec2Listing) byID(c call) bool { return c.form.Has(l.idParameter + ".1") }

func (l ec2Listing) selects(c call, object listed) bool {
	return !slices.ContainsFunc(members(c.form, "Filter"), func(filter string) bool {
		name, wanted := c.form.Get(filter+"Name"), values(c.form, filter+"Value")
		if key, ok := strings.CutPrefix(name, "tag:"); ok {
			return !object.has(key, wanted)
		}
		return !slices.ContainsFunc(wanted, func(value string) bool {
			return name == "tag-key" && object.has(value, nil) ||
				name == "instance-state-name" && strings.Contains(object.text, "<name>"+value+"</name>")
		})
	})
}

// taggingListing is the tagging API's, which has the objects of every service.
type taggingListing struct{}

func (taggingListing) ask(action, token string) (string, http.Header, string) {
	header := http.Header{
		"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {"ResourceGroupsTaggingAPI_20170126." + action},
	}
	return "tagging", header, fmt.Sprintf(`{"ResourcesPerPage": 100, "TagsPerPage": 500, "PaginationToken": %q}`, token)
}

type taggingPage struct {
	PaginationToken        string
	ResourceTagMappingList []json.RawMessage
}

func (taggingListing) read(reply []byte) (objects []listed, next string, err error) {
	var page taggingPage
	if err := json.Unmarshal(reply, &page); err != nil {
		return nil, "", err
	}
	for _, text := range page.ResourceTagMappingList {
		var mapping struct {
			ResourceARN string
			Tags        []tag
		}
		if err := json.Unmarshal(text, &mapping); err != nil {
			return nil, "", err
		}
		objects = append(objects, listed{id: mapping.ResourceARN, text: string(text), tags: mapping.Tags})
	}
	return objects, page.PaginationToken, nil
}

func (taggingListing) write(_ string, objects []listed, next string) []byte {
	page := taggingPage{PaginationToken: next, ResourceTagMappingList: []json.RawMessage{}}
	for _, object := range objects {
		page.ResourceTagMappingList = append(page.ResourceTagMappingList, json.RawMessage(object.text))
	}
	text, _ := json.Marshal(page) // It was decoded from JSON.
	return text
}

func (taggingListing) byID(call) bool { return false }

func (taggingListing) selects(c call, object listed) bool {
	var input struct {
		ResourceTypeFilters, ResourceARNList []string
		TagFilters                           []struct {
			Key    string
			Values []string
		}
	}
	if json.Unmarshal(c.body, &input) != nil || len(input.ResourceTypeFilters)+len(input.ResourceARNList) > 0 {
		return false
	}
	for _, filter := range input.TagFilters {
		if !object.has(filter.Key, filter.Values) {
			return false
		}
	}
	return true
}
