package terraform

import (
	"context"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rigger/rigger/internal/resource"
)

// Codes of the errors that commands return. A code never changes its meaning.
const (
	CodeAccessDenied = "aws_access_denied"
	// CodeInvalidCredentials is final, although a new IAM user's keys get it for some seconds: the caller knows their age.
	CodeInvalidCredentials = "aws_invalid_credentials"
	CodeExpiredCredentials = "aws_expired_credentials"
	CodeWrongAccount       = "aws_wrong_account"
	CodeNoCapacity         = "aws_no_capacity"
	CodeAWSQuota           = "aws_quota_exceeded"
	CodeNoDefaultVPC       = "aws_no_default_vpc"
	CodeUnsupportedType    = "aws_unsupported_type"
	CodeInvalidImage       = "aws_invalid_image"
	CodeDuplicate          = "aws_duplicate"
	CodeThrottled          = "aws_throttled"
	CodeAWSUnavailable     = "aws_unavailable"
	CodeObjectNotFound     = "object_not_found"
	CodeInvalidInput       = "invalid_input"
	CodeInvalidBlueprint   = "invalid_blueprint"
	CodeProviderMissing    = "provider_missing"
	CodeStateUnavailable   = "state_unavailable"
	CodeStateChanged       = "state_changed"
	CodeCrashed            = "terraform_crashed"
	CodeTimeout            = "timeout"
	CodeFailed             = "terraform_failed"
)

// AWS error codes that the provider retries.
const (
	capacityCodes   = `Insufficient\w*Capacity`
	throttlingCodes = `RequestLimitExceeded|Throttling\w*|TooManyRequests\w*|SlowDown`
	outageCodes     = `InternalError|InternalFailure|ServiceUnavailable|Unavailable`
)

const (
	hintBlueprint = "Ask the platform team to correct the blueprint."
	hintRetried   = "This usually passes; if it lasts, check AWS's status and the worker's network."
	// maxDetail bounds the part of a diagnostic that an error repeats. The log has the rest.
	maxDetail = 600
)

// cause is one kind of failure.
type cause struct {
	pattern   *regexp.Regexp
	code      string
	message   string
	hint      string
	temporary bool
}

func final(pattern, code, message, hint string) cause {
	return cause{pattern: regexp.MustCompile(pattern), code: code, message: message, hint: hint}
}

func passing(pattern, code, message, hint string) cause {
	c := final(pattern, code, message, hint)
	c.temporary = true
	return c
}

// causes is in order of precedence. Failed validations come first because they can quote anything a person typed, and
// a lack of capacity comes before outages because AWS reports it with status 500. GetCallerIdentity needs no
// permission, so only bad keys make it answer 403.
var causes = []cause{
	final(`^(Invalid value for (input )?variable|No value for required variable|\w+ (pre|post)condition failed|Module output value precondition failed)`,
		CodeInvalidInput, "The blueprint refused the inputs.", "Correct the inputs and apply again."),
	passing(`(?i)(error|failed to) (load|sav|persist|refresh|writ|upload|get)\w* (the )?(remote )?state|error acquiring the state|HTTP remote state|/state giving up`,
		CodeStateUnavailable, "The state could not be read or saved.", "If this lasts, check PostgreSQL and Vault."),
	final(`(?i)account ID not allowed`, CodeWrongAccount, "The credentials belong to another AWS account than the resource.",
		"Ask an administrator to check the account's Vault role."),
	passing(`\b(ExpiredToken\w*|RequestExpired)\b`, CodeExpiredCredentials, "The AWS credentials expired.",
		"If this recurs, lengthen the Vault role's TTL and check the worker's clock."),
	final(`\b(InvalidClientTokenId|AuthFailure|SignatureDoesNotMatch|InvalidAccessKeyId|UnrecognizedClientException|InvalidToken)\b|No valid credential sources|GetCallerIdentity.*StatusCode: 403`,
		CodeInvalidCredentials, "AWS rejected the credentials from Vault.",
		"Ask an administrator to check the Vault role, and that the account has the region enabled."),
	final(`\b(AccessDenied\w*|UnauthorizedOperation)\b|is not authorized to perform|StatusCode: 403`, CodeAccessDenied,
		"AWS denied access to the role that Vault issued.", "Ask an administrator to allow the action in that role's IAM policy."),
	final(`\b(`+capacityCodes+`)\b`, CodeNoCapacity, "AWS has no capacity for this instance type here.",
		"Choose another instance type or zone, or apply again later."),
	passing(`\b(`+throttlingCodes+`)\b|StatusCode: 429|retry quota exceeded`, CodeThrottled, "AWS is limiting the rate of requests.", hintRetried),
	final(`\b\w+LimitExceeded\b|\b(TooManyBuckets|ServiceQuotaExceeded\w*)\b`, CodeAWSQuota, "The AWS account has reached a quota in this region.",
		"Choose a smaller size, destroy what is unused, or ask AWS to raise the quota."),
	final(`\bVPCIdNotSpecified\b|(?i:no default (VPC|subnet))|\bDefaultVpcDoesNotExist\b|no matching EC2 VPC found`, CodeNoDefaultVPC,
		"The region has no default VPC, or none that matches.", "Give a subnet, or ask an administrator to create a default VPC."),
	final(`\bInvalid(SubnetID|Group|KeyPair)\.NotFound\b|no matching EC2 (Subnet|Security Group) found|Invalid IAM Instance Profile`, CodeObjectNotFound,
		"An input names something that AWS does not have.", "Check that the subnet, groups, key pair and profile exist in this account and region."),
	final(`\bInvalidAMIID\b|reading EC2 AMI|collecting instance settings|does not match the architecture|ami-amazon-linux`, CodeInvalidImage,
		"The image is missing from this region or does not suit the instance type.", "Choose an image of this region and of the type's architecture."),
	final(`api error Unsupported:|\bInvalidInstanceType\b|(?i:invalid value .* for InstanceType|instance type .* (not supported|does not exist))|no matching EC2 Instance Type`,
		CodeUnsupportedType, "AWS does not offer this instance type here.", "Choose another instance type or zone."),
	final(`\w\.Duplicate\b|\b(\w*AlreadyExists\w*|BucketAlreadyOwnedByYou)\b`, CodeDuplicate, "An object of that name already exists in AWS.",
		"Choose another name, or import or delete the existing object."),
	final(`Cannot import non-existent remote object`, CodeObjectNotFound, "The object to import does not exist.", "Check its id, region and account."),
	passing(`api error (`+outageCodes+`)\b|StatusCode: 5\d\d|request send failed|deserialization failed|connection (refused|reset)|no such host|i/o timeout|TLS handshake timeout`,
		CodeAWSUnavailable, "AWS failed or could not be reached.", hintRetried),
	passing(`Saved plan is stale|Saved plan does not match the given state`, CodeStateChanged, "The state changed after the plan was made.", "Plan again."),
	final(`Failed to (query available provider packages|install provider|resolve provider packages)`, CodeProviderMissing,
		"The provider mirror lacks a provider that the blueprint needs.", "Ask an administrator to add it to engine.plugin_dir."),
	passing(`Plugin did not respond|Plugin error|Request cancelled|Failed to load plugin schemas|rpc error: code = |^signal: |^starting the provider|no space left on device`, CodeCrashed,
		"Terraform or its provider stopped unexpectedly.", "If this recurs, check the worker's memory and disk."),
	final(`^(Unsupported (argument|attribute|block type|\w+ Core version)|Missing required argument|Reference to undeclared|Invalid (resource type|data source)|Duplicate )`,
		CodeInvalidBlueprint, "The blueprint has an error.", hintBlueprint),
}

var (
	// transportNoise is the part of an SDK error between the operation and AWS's own words.
	transportNoise = regexp.MustCompile(`https response error StatusCode: \d+, RequestID: [^,]*, (HostID: [^,]*, )?(api error )?`)
	// epilogue is text that helps nobody who reads a run's result.
	epilogue = regexp.MustCompile(` (Encoded authorization failure message:|This was checked by the validation rule).*`)
)

// explain turns a command's error diagnostics into one error. A final cause wins over a passing one, because retrying
// would meet it again, and a known cause over an unknown one, which is often only its consequence.
func explain(diagnostics []string) *resource.Error {
	var best *resource.Error
	for _, diagnostic := range diagnostics {
		known := classify(diagnostic)
		if known != nil && (best == nil || best.Temporary && !known.Temporary) {
			best = known
		}
	}
	if best != nil {
		return best
	}
	return resource.Errorf(CodeFailed, "Terraform failed: %s", detail(diagnostics[0])).WithHint("The run's log has the whole error.")
}

func classify(diagnostic string) *resource.Error {
	flat := strings.Join(strings.Fields(diagnostic), " ")
	for _, c := range causes {
		if c.pattern.MatchString(flat) {
			return &resource.Error{Code: c.code, Message: c.message + " " + detail(flat), Hint: c.hint, Temporary: c.temporary}
		}
	}
	return nil
}

func detail(diagnostic string) string {
	text := strings.Join(strings.Fields(diagnostic), " ")
	text = epilogue.ReplaceAllString(transportNoise.ReplaceAllString(text, ""), "")
	text = strings.TrimSuffix(cut(text, maxDetail), ".") + "."
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// explainTimeout blames a missed deadline on the error code that the provider was retrying, if there was one.
func explainTimeout(command, retried string) *resource.Error {
	if retried != "" {
		if known := classify("the " + command + " ran out of time while retrying api error " + retried); known != nil {
			return known
		}
	}
	return resource.Errorf(CodeTimeout, "The %s did not finish in time.", command).
		WithHint("The run's log shows what it was waiting for. Apply again, or ask an administrator for a longer timeout.")
}

func errUnstoredState() *resource.Error {
	return &resource.Error{
		Code: CodeStateUnavailable, Message: "The new state could not be saved, and waits on the worker's disk.",
		Hint: "If this lasts, check PostgreSQL and Vault.", Temporary: true,
	}
}

// timeoutError is both an explanation and context.DeadlineExceeded.
type timeoutError struct{ explanation *resource.Error }

func (e *timeoutError) Error() string   { return e.explanation.Error() }
func (e *timeoutError) Unwrap() []error { return []error{e.explanation, context.DeadlineExceeded} }
