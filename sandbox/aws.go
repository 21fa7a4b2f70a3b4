package sandbox

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/awsfront"
	"github.com/rigger/rigger/sandbox/awsrights"
	"github.com/rigger/rigger/sandbox/process"
)

// The accounts that moto plays: the usual one, and that of the environment prod.
const (
	AccountID    = "123456789012"
	ProductionID = "210987654321"
)

// Image is an x86_64 image of Ubuntu that moto has in every region. Its root device is /dev/sda1.
const Image = "ami-1e749f67"

const homeRegion = "us-east-1"

// AWS is a running moto that checks signatures and IAM policies, behind a front that refuses what AWS refuses.
type AWS struct {
	// Endpoint serves every service, and is also the HTTP proxy that S3 Control needs.
	Endpoint string
	// AccessKeyID and SecretAccessKey are an administrator's.
	AccessKeyID, SecretAccessKey string
	// Front has the controls ListLate, ListDeleted and NoCapacity.
	*awsfront.Front

	// Production is the other account, at the same endpoint. It has no Production itself.
	Production *AWS

	id                  string
	vaultKey, staticKey aws.Credentials
	inOrganization      atomic.Bool
	moto                server
	front               *httptest.Server
}

// StartAWS starts moto with Rigger's IAM roles, and with its log in dir.
func StartAWS(ctx context.Context, tools Tools, dir string) (_ *AWS, err error) {
	address, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	motoURL := "http://" + address
	a := &AWS{Endpoint: motoURL, AccessKeyID: "unchecked", SecretAccessKey: "unchecked", id: AccountID}
	a.Production = &AWS{Endpoint: motoURL, AccessKeyID: "unchecked", SecretAccessKey: "unchecked", id: ProductionID}
	program := motoRoles + motoServer
	a.moto.spec = process.Spec{
		Path: tools.Bin("python"), Args: []string{"-c", program, "--host", "127.0.0.1", "--port", portOf(address)},
		Dir: dir, Log: filepath.Join(dir, "moto.log"),
		Env: tools.Env(dir, "MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION=true", "MOTO_ENABLE_AMI_VALIDATION=true"),
	}
	a.moto.stopSignal = syscall.SIGKILL
	a.moto.ready = answers(motoURL + "/moto-api/")
	defer closeOnError(&err, a.Close)
	if err := a.moto.Restart(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(a.seedIAM(ctx), a.Production.seedIAM(ctx)); err != nil {
		return nil, err
	}

	// The body is the number of further calls that go unchecked.
	enforce, err := http.NewRequestWithContext(ctx, http.MethodPost,
		motoURL+"/moto-api/reset-auth", strings.NewReader("0"))
	if err != nil {
		return nil, err
	}
	enforce.Header.Set("Content-Type", "text/plain")
	if _, err := send(enforce); err != nil {
		return nil, err
	}
	accounts := &accountRouter{fronts: map[string]http.Handler{}}
	for _, account := range []*AWS{a, a.Production} {
		account.Front = awsfront.New(address, account.SDK(homeRegion))
		accounts.fronts[account.id] = awsrights.New(account.Front, account.SDK, &account.inOrganization)
		accounts.keys.Store(account.AccessKeyID, account.id)
	}
	a.front = httptest.NewServer(accounts)
	a.Endpoint, a.Production.Endpoint = a.front.URL, a.front.URL
	return a, nil
}

// LimitRegionsByOrganization puts the account under a service control policy, as far as IAM's simulator shows one.
func (a *AWS) LimitRegionsByOrganization() { a.inOrganization.Store(true) }

// Config is the aws section of rigger.yaml.
func (a *AWS) Config() config.AWS {
	section := config.Default().AWS
	section.Endpoint, section.HTTPProxy = a.Endpoint, a.Endpoint
	return section
}

// Account is the entry for moto among the accounts of rigger.yaml.
func (a *AWS) Account() config.Account {
	return config.Account{
		ID: a.id, Engine: "aws", Mount: "aws", Role: a.vaultRole(ApplyRole), PlanRole: a.vaultRole(PlanRole),
	}
}

// SDK configures a client that acts as the administrator. An S3 client also needs UsePathStyle.
func (a *AWS) SDK(region string) aws.Config {
	return aws.Config{
		Region: region, BaseEndpoint: aws.String(a.Endpoint), HTTPClient: client,
		Credentials: credentials.NewStaticCredentialsProvider(a.AccessKeyID, a.SecretAccessKey, ""),
	}
}

// Close ends the server for good.
func (a *AWS) Close() {
	a.moto.Stop()
	if a.front != nil {
		a.front.Close()
	}
}

// motoServer is moto_server with some faults mended. A destroy suspends a bucket's versioning before it empties the
// bucket. S3 still deletes by version then, where moto takes the bucket for unversioned and fails on a delete marker.
// SQS returns a redrive policy without spaces, which the provider relies on. A launch template's tags can change.
// And each database has a resource id of its own, by which the provider finds it. A restore takes the ARN of an
// automated snapshot too, and inherits neither the network, the standby nor the protection of the snapshot's database.
const motoServer = `
from moto.ec2.models.launch_templates import LaunchTemplate
from moto.rds.models import DBInstance, RDSBackend
from moto.s3.models import FakeBucket, S3Backend
from moto.server import main
from moto.sqs.models import Queue
import threading, uuid

deleting, delete = threading.local(), S3Backend.delete_object

def delete_object(self, bucket_name, key_name, version_id=None, bypass=False):
    deleting.version = version_id
    try:
        return delete(self, bucket_name, key_name, version_id, bypass)
    finally:
        deleting.version = None

S3Backend.delete_object = delete_object
FakeBucket.is_versioned = property(
    lambda self: self.versioning_status == "Enabled" or self.versioning_status == "Suspended" and bool(getattr(deleting, "version", None)))

attributes = Queue.attributes.fget
Queue.attributes = property(lambda self: {k: v.replace(" ", "") if k == "RedrivePolicy" and v else v for k, v in attributes(self).items()})
LaunchTemplate.tags = property(LaunchTemplate.get_tags, lambda self, tags: None)
DBInstance.dbi_resource_id = property(lambda self: self.__dict__.setdefault("own_id", "db-" + uuid.uuid4().hex[:26].upper()), lambda self, shared: None)

restore = RDSBackend.restore_db_instance_from_db_snapshot

def restore_afresh(self, snapshot, asked):
    snapshot = snapshot.lower().split(":snapshot:")[-1]
    source = self.database_snapshots[snapshot].database
    source.db_subnet_group_name, source.multi_az, source.deletion_protection = None, False, False
    return restore(self, snapshot, asked)

RDSBackend.restore_db_instance_from_db_snapshot = restore_afresh
main()
`
