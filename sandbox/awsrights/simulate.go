package awsrights

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// simulate answers SimulatePrincipalPolicy for one resource, from the inline policies of a role or a user. Under
// an organization's policy with a condition, the simulator denies all that is regional, whatever it is told.
func simulate(ctx context.Context, identities *iam.Client, form url.Values, organization bool) (string, error) {
	statements, err := statementsOf(ctx, identities, form.Get("PolicySourceArn"))
	if err != nil {
		return "", err
	}
	q := question{resource: form.Get("ResourceArns.member.1"), context: map[string]string{}}
	for field := range form {
		if entry, ok := strings.CutSuffix(field, ".ContextKeyName"); ok {
			q.context[strings.ToLower(form.Get(field))] = form.Get(entry + ".ContextKeyValues.member.1")
		}
	}
	var results strings.Builder
	for n := 1; ; n++ {
		q.action = form.Get(fmt.Sprint("ActionNames.member.", n))
		if q.action == "" {
			break
		}
		decision, err := q.decide(statements)
		if err != nil {
			return "", err
		}
		detail := ""
		if organization && !strings.HasPrefix(q.action, "iam:") {
			decision = "implicitDeny"
			detail = "<OrganizationsDecisionDetail><AllowedByOrganizations>false</AllowedByOrganizations></OrganizationsDecisionDetail>"
		}
		fmt.Fprintf(&results, "<member><EvalActionName>%s</EvalActionName><EvalDecision>%s</EvalDecision>%s</member>",
			html.EscapeString(q.action), decision, detail)
	}
	return "<SimulatePrincipalPolicyResponse><SimulatePrincipalPolicyResult><EvaluationResults>" + results.String() +
		"</EvaluationResults></SimulatePrincipalPolicyResult></SimulatePrincipalPolicyResponse>", nil
}

func statementsOf(ctx context.Context, identities *iam.Client, principal string) ([]statement, error) {
	documents := rolePolicies
	if strings.Contains(principal, ":user/") {
		documents = userPolicies
	}
	escaped, err := documents(ctx, identities, path.Base(principal))
	if err != nil {
		return nil, err
	}
	var statements []statement
	for _, document := range escaped {
		document, err = url.PathUnescape(document)
		if err != nil {
			return nil, err
		}
		var policy struct {
			Version   string
			Statement []statement
		}
		decoder := json.NewDecoder(strings.NewReader(document))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&policy); err != nil {
			return nil, fmt.Errorf("the sandbox cannot simulate this policy: %w", err)
		}
		statements = append(statements, policy.Statement...)
	}
	return statements, nil
}

func rolePolicies(ctx context.Context, identities *iam.Client, role string) (documents []string, err error) {
	listed, err := identities.ListRolePolicies(ctx, &iam.ListRolePoliciesInput{RoleName: &role})
	if err != nil {
		return nil, err
	}
	for _, name := range listed.PolicyNames {
		policy, err := identities.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &role, PolicyName: &name})
		if err != nil {
			return nil, err
		}
		documents = append(documents, *policy.PolicyDocument)
	}
	return documents, nil
}

func userPolicies(ctx context.Context, identities *iam.Client, user string) (documents []string, err error) {
	listed, err := identities.ListUserPolicies(ctx, &iam.ListUserPoliciesInput{UserName: &user})
	if err != nil {
		return nil, err
	}
	for _, name := range listed.PolicyNames {
		policy, err := identities.GetUserPolicy(ctx, &iam.GetUserPolicyInput{UserName: &user, PolicyName: &name})
		if err != nil {
			return nil, err
		}
		documents = append(documents, *policy.PolicyDocument)
	}
	return documents, nil
}
