package awsfront

import (
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
)

var (
	databaseEndpoint = regexp.MustCompile(`(?s)<Endpoint>.*?</Endpoint>`)
	databaseStatus   = regexp.MustCompile(`<DBInstanceStatus>[^<]*<`)
)

// CreateSlowly shows the databases whose description contains some text as RDS shows a new one, until end is called: it
// is creating, and has no endpoint.
func (f *Front) CreateSlowly(text string) (end func()) {
	return f.begin(wish{kind: createSlowly, tag: text})
}

func (f *Front) slowDatabases(c call, reply *httptest.ResponseRecorder) *httptest.ResponseRecorder {
	if c.action() != "DescribeDBInstances" {
		return reply
	}
	databases := strings.SplitAfter(reply.Body.String(), "</DBInstance>")
	for i, database := range databases {
		if slices.ContainsFunc(f.conditions, func(c *condition) bool {
			return c.kind == createSlowly && strings.Contains(database, c.tag)
		}) {
			database = databaseEndpoint.ReplaceAllString(database, "")
			databases[i] = databaseStatus.ReplaceAllString(database, "<DBInstanceStatus>creating<")
		}
	}
	reply.Body.Reset()
	reply.Body.WriteString(strings.Join(databases, ""))
	reply.Header().Del("Content-Length")
	return reply
}
