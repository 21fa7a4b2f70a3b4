package aws

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Codes of this package's errors. Only CodeUnavailable is Temporary.
const (
	// CodeUnavailable means that AWS does not answer, which may pass.
	// Next step: if it lasts, check the worker's network.
	CodeUnavailable = "aws_unavailable"
	// CodeRejected means that AWS refuses what Vault issued.
	// Next step: check the Vault role, and that the region is enabled.
	CodeRejected = "aws_invalid_credentials"
	// CodeDenied means that the role lacks a right. Next step: add the action to its policy in deploy/vault-iam.
	CodeDenied = "aws_access_denied"
	// CodeCapacity means that AWS has no instance of that type now.
	// Next step: choose another type or zone, or retry later.
	CodeCapacity = "aws_no_capacity"
	// CodeQuota means that the account is at one of AWS's quotas. Next step: free something, or ask AWS for more.
	CodeQuota = "aws_quota_exceeded"
	// CodeRefused means that AWS refused for a reason that the message quotes. Next step: remove that cause.
	CodeRefused = "aws_refused"
)

// notYourObject is what EC2 says, with the code for bad credentials, of an object that somebody else controls.
const (
	notYourObject     = "You do not have permission to access the specified resource"
	hintNotYourObject = "The object belongs to another account or to a service of AWS, so change it there."
)

// explain turns the failure of a call into a cause and a next step. It passes nil through.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	lapsed, ok := errors.AsType[*resource.Error](err)
	if ok && lapsed.Code == cloud.CodeLapsed {
		return lapsed
	}
	call := "a call"
	if operation, ok := errors.AsType[*smithy.OperationError](err); ok {
		call = operation.ServiceID + " " + operation.OperationName
	}
	reply, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return unavailable("AWS could not be reached: %.400v.", err)
	}
	code, message := reply.ErrorCode(), strings.TrimRight(reply.ErrorMessage(), ". \n")
	refusal := func(as, hint string) error {
		return resource.Errorf(as, "AWS refused %s with %s: %.300s.", call, code, message).WithHint("%s", hint)
	}
	if code == "AuthFailure" && strings.Contains(message, notYourObject) {
		return refusal(CodeDenied, hintNotYourObject)
	}
	switch strings.TrimSuffix(code, "Exception") {
	case "AuthFailure", "InvalidClientTokenId", "InvalidAccessKeyId",
		"UnrecognizedClient", "SignatureDoesNotMatch", "InvalidSignature":
		// The message can quote the signed request, with its session token.
		message = "the credentials are not accepted"
		return refusal(CodeRejected,
			"An administrator should check the account's credentials in Vault, and that the region is enabled. "+
				"A region that must be opted into also rejects tokens from the global STS endpoint: "+
				"set sts_region in deploy/vault-iam.")
	case "UnauthorizedOperation", "AccessDenied", "OptInRequired":
		return refusal(CodeDenied,
			"An administrator should allow this call in the IAM policy behind the account's Vault role.")
	case "InsufficientInstanceCapacity":
		return refusal(CodeCapacity, "Try again later, or resize to another instance type.")
	case "VcpuLimitExceeded", "InstanceLimitExceeded":
		return refusal(CodeQuota, "Stop another instance, or ask AWS to raise the account's quota.")
	case "InvalidInstanceID.NotFound":
		return refusal(cloud.CodeMissing, recreateHint)
	case "ExpiredToken", "RequestExpired", "RequestTimeout", "PaginationTokenExpired", "ExpiredNextToken":
		return unavailable("AWS refused %s with %s.", call, code)
	}
	status := 0
	if response, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		status = response.HTTPStatusCode()
	}
	_, throttled := retry.DefaultThrottleErrorCodes[code]
	if throttled || status >= 500 || status == http.StatusTooManyRequests {
		return unavailable("AWS cannot serve %s now (%s): %.300s.", call, code, message)
	}
	return refusal(CodeRefused, "Remove the cause in AWS, then retry.")
}

func unavailable(format string, args ...any) error {
	err := resource.Errorf(CodeUnavailable, format, args...).
		WithHint("If this lasts, check AWS's health and the worker's network.")
	err.Temporary = true
	return err
}

func hasCode(err error, code string) bool {
	reply, ok := errors.AsType[smithy.APIError](err)
	return ok && reply.ErrorCode() == code
}
