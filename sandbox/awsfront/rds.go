package awsfront

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// From stripedGiB on, RDS spreads gp3 storage over four volumes, each with the baseline of one.
const (
	stripedGiB        = 400
	stripedIOPS       = 12000
	stripedThroughput = 500
)

// database is what the calls so far have said of a DB instance.
type database struct {
	engine, version, storageType string
	gib                          int32
	groups                       []string
}

type databaseKey struct{ region, identifier string }

// answerRDS refuses what RDS would, and has moto do the rest.
func (f *Front) answerRDS(c call) *httptest.ResponseRecorder {
	key := databaseKey{c.region, strings.ToLower(c.form.Get("DBInstanceIdentifier"))}
	db := f.databases[key]
	var refused *httptest.ResponseRecorder
	if c.action() == "RestoreDBInstanceFromDBSnapshot" {
		db, refused = f.restored(c)
	}
	refused = cmp.Or(refused, db.checkGrowth(c))
	if refused != nil {
		return refused
	}
	db.version = cmp.Or(c.form.Get("EngineVersion"), db.version)
	db.engine, db.storageType = cmp.Or(c.form.Get("Engine"), db.engine), cmp.Or(c.form.Get("StorageType"), db.storageType)
	db.gib = cmp.Or(number(c.form, "AllocatedStorage"), db.gib)
	groups := values(c.form, "VpcSecurityGroupIds.VpcSecurityGroupId")
	if groups != nil {
		db.groups = groups
	}
	if refused := cmp.Or(checkDatabaseTags(c), db.checkStorage(c)); refused != nil {
		return refused
	}
	reply := f.forward(c.Request)
	if reply.Code != http.StatusOK {
		return reply
	}
	switch c.action() {
	case "CreateDBInstance", "RestoreDBInstanceFromDBSnapshot", "ModifyDBInstance":
		delete(f.databases, key)
		key.identifier = cmp.Or(strings.ToLower(c.form.Get("NewDBInstanceIdentifier")), key.identifier)
		f.databases[key] = db
	case "DeleteDBInstance":
		delete(f.databases, key)
	}
	return reply
}

func refuseRDS(code, format string, args ...any) *httptest.ResponseRecorder {
	const body = "<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>"
	return refusal(http.StatusBadRequest, fmt.Sprintf(body, code, html.EscapeString(fmt.Sprintf(format, args...))))
}

func checkDatabaseTags(c call) *httptest.ResponseRecorder {
	reserved := func(text string) bool { return strings.HasPrefix(text, "aws:") || strings.HasPrefix(text, "rds:") }
	for _, tag := range members(c.form, "Tags.Tag") {
		key, value := c.form.Get(tag+"Key"), c.form.Get(tag+"Value")
		switch {
		case key == "" || utf8.RuneCountInString(key) > maxKeyLength || utf8.RuneCountInString(value) > maxValueLength:
			return refuseRDS(invalidValue, "A tag has a key of 1 to 128 characters, and a value of up to 256.")
		case !bucketTagText.MatchString(key+value) || reserved(key) || reserved(value):
			return refuseRDS(invalidValue,
				"A tag has only letters, digits, white space and _.:/=+-@, and no prefix aws: or rds:.")
		}
	}
	return nil
}

func (db database) checkStorage(c call) *httptest.ResponseRecorder {
	const code = invalidCombination
	if db.storageType != "gp3" || !slices.Contains([]string{"postgres", "mysql", "mariadb"}, db.engine) {
		return nil
	}
	hasIOPS, hasThroughput := c.form.Has("Iops"), c.form.Has("StorageThroughput")
	switch iops, throughput := number(c.form, "Iops"), number(c.form, "StorageThroughput"); {
	case db.gib < stripedGiB && (hasIOPS || hasThroughput):
		return refuseRDS(code, "You can't specify IOPS or storage throughput for engine %s and a storage size less than %d.",
			db.engine, stripedGiB)
	case hasIOPS && iops < stripedIOPS:
		return refuseRDS(code, "Invalid iops value for engine name %s and storage type gp3: %d", db.engine, iops)
	case hasThroughput && throughput < stripedThroughput:
		return refuseRDS(code, "Invalid storage throughput value for engine name %s and storage type gp3: %d",
			db.engine, throughput)
	}
	return nil
}

// databaseInterfaces returns the ids of the interfaces that RDS has in a group. moto makes none.
func (f *Front) databaseInterfaces(region, group string) (ids []string) {
	for key, db := range f.databases {
		if key.region == region && slices.Contains(db.groups, group) {
			ids = append(ids, fmt.Sprintf("eni-0%.8x", sha256.Sum256([]byte(key.identifier))))
		}
	}
	return ids
}

var interfaceSet = regexp.MustCompile(`<networkInterfaceSet>|<networkInterfaceSet\s*/>`)

// listDatabaseInterfaces adds them to a listing of one group's interfaces.
func (f *Front) listDatabaseInterfaces(c call, reply *httptest.ResponseRecorder) {
	const item = "<item><networkInterfaceId>%s</networkInterfaceId><description>RDSNetworkInterface</description>" +
		"<requesterManaged>true</requesterManaged><status>in-use</status>" +
		"<attachment><attachmentId>%[1]s-attach</attachmentId>" +
		"<instanceOwnerId>amazon-rds</instanceOwnerId></attachment></item>"
	if c.action() != "DescribeNetworkInterfaces" || c.form.Get("Filter.1.Name") != "group-id" {
		return
	}
	items := ""
	for _, id := range f.databaseInterfaces(c.region, c.form.Get("Filter.1.Value.1")) {
		items += fmt.Sprintf(item, id)
	}
	listing := interfaceSet.ReplaceAllStringFunc(reply.Body.String(), func(opening string) string {
		if strings.HasSuffix(opening, "/>") {
			return "<networkInterfaceSet>" + items + "</networkInterfaceSet>"
		}
		return opening + items
	})
	reply.Header().Del("Content-Length")
	reply.Body.Reset()
	reply.Body.WriteString(listing)
}

// checkDetach refuses to take its interface from a database, with the code that elsewhere means bad credentials.
func (f *Front) checkDetach(c call) error {
	for key, db := range f.databases {
		for _, group := range db.groups {
			id := strings.TrimSuffix(c.form.Get("AttachmentId"), "-attach")
			if slices.Contains(f.databaseInterfaces(key.region, group), id) {
				return refuse("AuthFailure", "You do not have permission to access the specified resource.")
			}
		}
	}
	return nil
}
