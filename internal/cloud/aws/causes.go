package aws

import (
	"regexp"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Codes of the errors that only the provider meets.
const (
	// CodeExpiredCredentials means that the credentials ran out, which may pass.
	// Next step: if it lasts, check the Vault role's TTL and the worker's clock.
	CodeExpiredCredentials = "aws_expired_credentials"
	// CodeWrongAccount means that Vault issued credentials for another account.
	// Next step: check the account's Vault role.
	CodeWrongAccount = "aws_wrong_account"
	// CodeNoDefaultVPC means that no subnet was given, and the region has no default VPC. Next step: set subnet_id.
	CodeNoDefaultVPC = "aws_no_default_vpc"
	// CodeThrottled means that AWS slows the calls down, which may pass.
	// Next step: if it lasts, lower worker.concurrency.
	CodeThrottled = "aws_throttled"
)

// AWS error codes that the provider retries.
const (
	capacityCodes   = `Insufficient\w*Capacity`
	throttlingCodes = `RequestLimitExceeded|Throttling\w*|TooManyRequests\w*|SlowDown`
	outageCodes     = `InternalError|InternalFailure|ServiceUnavailable|Unavailable`
)

// retriedReply finds an error code that the provider retries, in a reply body within a plain or a JSON log line.
var retriedReply = regexp.MustCompile(`Code(?:>|\\u003e)(` + capacityCodes +
	`|` + throttlingCodes + `|` + outageCodes + `)(?:<|\\u003c)`)

// alreadyDone is EC2's answer to revoking a group's rule that is gone, or to adding one that is there, and RDS's to
// asking for the major version that a database has.
var alreadyDone = regexp.MustCompile(`\bInvalidPermission\.(NotFound|Duplicate)\b|` + sameMajorRefused())

const hintRetried = "This usually passes; if it lasts, check AWS's status and the worker's network."

// causes is in order of precedence. A lack of capacity comes before outages because AWS reports it with status 500.
// GetCallerIdentity needs no permission, so only bad keys make it answer 403.
var causes = []cloud.Cause{
	cloud.Final(`(?i)account ID not allowed`, CodeWrongAccount,
		"The credentials belong to another AWS account than the resource.",
		"Ask an administrator to check the account's Vault role."),
	cloud.Passing(`\b(ExpiredToken\w*|RequestExpired)\b`, CodeExpiredCredentials, "The AWS credentials expired.",
		"If this recurs, lengthen the Vault role's TTL and check the worker's clock."),
	cloud.Final(`DetachNetworkInterface.*AuthFailure: `+notYourObject, cloud.CodeBlocked,
		"A database or another service of AWS still uses the security group or the subnet, and only it may leave.",
		"Move that to another group first. If the blueprint replaces the group, give it create_before_destroy."),
	cloud.Final(`AuthFailure: `+notYourObject, CodeDenied,
		"AWS does not let the role change this object.", hintNotYourObject),
	cloud.Final(`\b(InvalidClientTokenId|AuthFailure|SignatureDoesNotMatch|InvalidAccessKeyId|UnrecognizedClientException|InvalidToken)\b|No valid credential sources|GetCallerIdentity.*StatusCode: 403`,
		CodeRejected, "AWS rejected the credentials from Vault.",
		"Ask an administrator to check the Vault role, and that the account has the region enabled."),
	cloud.Final(`\b(AccessDenied\w*|UnauthorizedOperation)\b|is not authorized to perform|StatusCode: 403`, CodeDenied,
		"AWS denied access to the role that Vault issued.",
		"Ask an administrator to allow the action in that role's IAM policy."),
	cloud.Final(`\b(`+capacityCodes+`)\b`, CodeCapacity, "AWS has no capacity for this instance type here.",
		"Choose another instance type or zone, or apply again later."),
	cloud.Passing(`\b(`+throttlingCodes+`)\b|StatusCode: 429|retry quota exceeded`, CodeThrottled,
		"AWS is limiting the rate of requests.", hintRetried),
	cloud.Final(`\b\w+LimitExceeded\b|\b(TooManyBuckets|ServiceQuotaExceeded\w*)\b`,
		CodeQuota, "The AWS account has reached a quota in this region.",
		"Choose a smaller size, or ask AWS to raise the quota."),
	cloud.Final(`\bVPCIdNotSpecified\b|(?i:no default (VPC|subnet))|\bDefaultVpcDoesNotExist\b|no matching EC2 VPC found`,
		CodeNoDefaultVPC,
		"The region has no default VPC, or none that matches.",
		"Give a subnet, or ask an administrator to create a default VPC."),
	cloud.Final(`\bInvalid(SubnetID|Group|KeyPair)\.NotFound\b|no matching EC2 (Subnet|Security Group) found|Invalid IAM Instance Profile`,
		cloud.CodeObjectNotFound,
		"An input names something that AWS does not have.",
		"Check that the subnet, groups, key pair and profile exist in this account and region."),
	cloud.Final(`\bInvalidAMIID\b|reading EC2 AMI|collecting instance settings|does not match the architecture|ami-amazon-linux`,
		CodeInvalidImage,
		"The image is missing from this region or does not suit the instance type.",
		"Choose an image of this region and of the type's architecture."),
	cloud.Final(`api error Unsupported:|\bInvalidInstanceType\b|(?i:invalid value .* for InstanceType|instance type .* (not supported|does not exist))|no matching EC2 Instance Type`,
		CodeUnsupportedType, "AWS does not offer this instance type here.", "Choose another instance type or zone."),
	cloud.Final(`\w\.Duplicate\b|\b(\w*AlreadyExists\w*|BucketAlreadyOwnedByYou|ResourceExistsException|QueueNameExists|Duplicate\w+Name)\b`,
		resource.CodeExists, "An object of that name already exists in AWS.",
		"Choose another name, or have an administrator adopt the existing object."),
	cloud.Passing(`api error (`+outageCodes+
		`)\b|StatusCode: 5\d\d|request send failed|deserialization failed|connection (refused|reset)|no such host|i/o timeout|TLS handshake timeout`,
		CodeUnavailable, "AWS failed or could not be reached.", hintRetried),
}
