package sandbox

// motoRoles has moto treat roles as IAM does. A call is held against the role's ARN, even if the role does not exist
// yet, and a condition on the permissions boundary against the one that the role has or is given. A statement whose
// condition fails says nothing, where moto takes it for a denial. A boundary and each trusted role of the account must
// exist, and a role's name and trust policy have IAM's limits.
const motoRoles = `
from moto.iam.access_control import IAMPolicyStatement, PermissionResult
from moto.iam.exceptions import IAMException, MalformedPolicyDocument, ValidationError
from moto.iam.models import IAMBackend
from moto.iam.responses import IamResponse
import re, threading

BOUNDARY, iam_call = "iam:PermissionsBoundary", threading.local()

def role_in_question(self):
    asked = {name: values[0] for name, values in self.data.items()}
    iam_call.boundary = asked.get("PermissionsBoundary")
    if "RoleName" not in asked:
        return "*"
    for role in self.backend.get_roles():
        if role.name == asked["RoleName"] and asked["Action"] != "CreateRole":
            iam_call.boundary = iam_call.boundary or role.permissions_boundary_arn
            return role.arn
    return "arn:aws:iam::%s:role%s%s" % (self.current_account, asked.get("Path", "/"), asked["RoleName"])

permitted = IAMPolicyStatement.is_action_permitted

def permitted_within_boundary(self, *question):
    rest = dict(self._statement)
    wanted = rest.pop("Condition", {}).get("StringEquals", {}).get(BOUNDARY)
    if wanted is None:
        return permitted(self, *question)
    if wanted != getattr(iam_call, "boundary", None):
        return PermissionResult.NEUTRAL
    return permitted(IAMPolicyStatement(rest), *question)

class LimitExceeded(IAMException):
    code = "LimitExceeded"

def check_trust(backend, document):
    if len(re.sub(r"\s", "", document)) > 2048:
        raise LimitExceeded("Cannot exceed quota for ACLSizePerRole: 2048")
    for arn in re.findall(r'"(arn:aws:iam::%s:role/[^"*]+)"' % backend.account_id, document):
        if arn not in [role.arn for role in backend.get_roles()]:
            raise MalformedPolicyDocument('Invalid principal in policy: "AWS":"%s"' % arn)

create_role, update_trust = IAMBackend.create_role, IAMBackend.update_assume_role_policy

def create_checked_role(self, role_name, assume_role_policy_document, path, permissions_boundary, *more, **named):
    if not re.fullmatch(r"[\w+=,.@-]{1,64}", role_name, re.ASCII):
        raise ValidationError("Value '%s' at 'roleName' failed to satisfy constraint" % role_name)
    if permissions_boundary and ":iam::aws:" not in permissions_boundary:
        self.get_policy(permissions_boundary)
    check_trust(self, str(assume_role_policy_document))
    return create_role(self, role_name, assume_role_policy_document, path, permissions_boundary, *more, **named)

def update_checked_trust(self, role_name, policy_document):
    check_trust(self, policy_document)
    return update_trust(self, role_name, policy_document)

IamResponse._determine_resource = role_in_question
IAMPolicyStatement.is_action_permitted = permitted_within_boundary
IAMBackend.create_role, IAMBackend.update_assume_role_policy = create_checked_role, update_checked_trust
`
