"""Fills one region with objects as people make them by hand. Every whole object has the tag Made=by-hand."""
import io
import json
import zipfile

import boto3

TAG = {"Made": "by-hand"}


def tags(key="Key", value="Value", **more):
    return [{key: k, value: v} for k, v in {**TAG, **more}.items()]


def named(kind, name):
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": tags(Name=name)}]}


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


ec2 = boto3.client("ec2")
region = ec2.meta.region_name
vpc = ec2.create_vpc(CidrBlock="10.42.0.0/16", **named("vpc", "Shop"))["Vpc"]["VpcId"]
ec2.modify_vpc_attribute(VpcId=vpc, EnableDnsHostnames={"Value": True})
public = ec2.create_subnet(VpcId=vpc, CidrBlock="10.42.1.0/24", AvailabilityZone=region + "a", **named("subnet", "shop-public"))["Subnet"]["SubnetId"]
ec2.modify_subnet_attribute(SubnetId=public, MapPublicIpOnLaunch={"Value": True})
private = ec2.create_subnet(VpcId=vpc, CidrBlock="10.42.2.0/24", AvailabilityZone=region + "b")["Subnet"]["SubnetId"]
gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
table = ec2.create_route_table(VpcId=vpc, **named("route-table", "public"))["RouteTable"]["RouteTableId"]
ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
ec2.associate_route_table(RouteTableId=table, SubnetId=public)
main = ec2.describe_route_tables(Filters=[{"Name": "vpc-id", "Values": [vpc]}, {"Name": "association.main", "Values": ["true"]}])
ec2.create_route(RouteTableId=main["RouteTables"][0]["RouteTableId"], DestinationCidrBlock="192.0.2.0/24", GatewayId=gateway)
web, db = (ec2.create_security_group(VpcId=vpc, GroupName=name, Description="For " + name)["GroupId"] for name in ("web", "db"))
for group, port, source in (
    (web, 443, {"IpRanges": [{"CidrIp": "0.0.0.0/0", "Description": "Everyone"}]}),
    (db, 5432, {"UserIdGroupPairs": [{"GroupId": web}]}),
    (web, 9000, {"UserIdGroupPairs": [{"GroupId": db}]}),
):
    ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[{"IpProtocol": "tcp", "FromPort": port, "ToPort": port, **source}])
ec2.allocate_address(Domain="vpc", **named("elastic-ip", "office"))
ec2.create_volume(AvailabilityZone=region + "a", Size=7, VolumeType="gp3", **named("volume", "scratch"))
ec2.create_launch_template(LaunchTemplateName="workers", LaunchTemplateData={"InstanceType": "t3.small"}, **named("launch-template", "workers"))

sqs = boto3.client("sqs")
sqs.create_queue(QueueName="Orders-Dead", tags=TAG, Attributes={"MessageRetentionPeriod": "1209600"})
sqs.create_queue(QueueName="Orders", tags={**TAG, "Note": '${file("/etc/hostname")} %{ if x }'}, Attributes={
    "VisibilityTimeout": "120", "DelaySeconds": "5",
    "RedrivePolicy": json.dumps({"deadLetterTargetArn": f"arn:aws:sqs:{region}:123456789012:Orders-Dead", "maxReceiveCount": 3}),
})
sqs.create_queue(QueueName="stacked", tags={**TAG, "aws:cloudformation:stack-name": "legacy"})
sns = boto3.client("sns")
topic = sns.create_topic(Name="alerts", Attributes={"DisplayName": "Alerts"}, Tags=tags())["TopicArn"]
sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=f"arn:aws:sqs:{region}:123456789012:Orders", Attributes={"RawMessageDelivery": "true"})

boto3.client("dynamodb").create_table(
    TableName="Carts", BillingMode="PAY_PER_REQUEST", Tags=tags(),
    KeySchema=[{"AttributeName": "user", "KeyType": "HASH"}, {"AttributeName": "at", "KeyType": "RANGE"}],
    AttributeDefinitions=[{"AttributeName": "user", "AttributeType": "S"}, {"AttributeName": "at", "AttributeType": "N"}],
)
boto3.client("dynamodb").update_time_to_live(TableName="Carts", TimeToLiveSpecification={"Enabled": True, "AttributeName": "until"})

s3 = boto3.client("s3")
s3.create_bucket(Bucket="by-hand-assets", CreateBucketConfiguration={"LocationConstraint": region})
s3.put_bucket_tagging(Bucket="by-hand-assets", Tagging={"TagSet": tags()})
s3.put_bucket_versioning(Bucket="by-hand-assets", VersioningConfiguration={"Status": "Enabled"})
s3.put_bucket_cors(Bucket="by-hand-assets", CORSConfiguration={"CORSRules": [{"AllowedMethods": ["GET"], "AllowedOrigins": ["https://example.com"]}]})
s3.put_public_access_block(Bucket="by-hand-assets", PublicAccessBlockConfiguration={"BlockPublicAcls": True, "IgnorePublicAcls": True})
s3.put_bucket_lifecycle_configuration(Bucket="by-hand-assets", LifecycleConfiguration={
    "Rules": [{"ID": "old", "Status": "Enabled", "Filter": {"Prefix": "tmp/"}, "Expiration": {"Days": 30}}],
})
s3.put_bucket_policy(Bucket="by-hand-assets", Policy=policy(Principal="*", Action="s3:*", Resource="arn:aws:s3:::by-hand-assets/*"))

iam = boto3.client("iam")
role = iam.create_role(RoleName="ShopWorker", Description="Runs the shop", MaxSessionDuration=7200, Tags=tags(),
                       AssumeRolePolicyDocument=policy(Principal={"Service": "lambda.amazonaws.com"}, Action="sts:AssumeRole"))["Role"]["Arn"]
iam.put_role_policy(RoleName="ShopWorker", PolicyName="home", PolicyDocument=policy(Action="s3:GetObject", Resource="arn:aws:s3:::homes/${aws:username}/*"))
shared = iam.create_policy(PolicyName="ReadOrders", Tags=tags(), PolicyDocument=policy(Action=["sqs:ReceiveMessage"], Resource="*"))["Policy"]["Arn"]
iam.attach_role_policy(RoleName="ShopWorker", PolicyArn=shared)
iam.create_user(UserName="shop-deployer", Path="/robots/", Tags=tags())

ecr = boto3.client("ecr")
ecr.create_repository(repositoryName="shop/api", imageTagMutability="IMMUTABLE", imageScanningConfiguration={"scanOnPush": True}, tags=tags())
ecr.put_lifecycle_policy(repositoryName="shop/api", lifecyclePolicyText=json.dumps({"rules": [
    {"rulePriority": 1, "selection": {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 10}, "action": {"type": "expire"}},
]}))
kms = boto3.client("kms")
key = kms.create_key(Description="Shop data", Tags=tags("TagKey", "TagValue"))["KeyMetadata"]["KeyId"]
kms.enable_key_rotation(KeyId=key)
kms.create_alias(AliasName="alias/shop", TargetKeyId=key)
logs = boto3.client("logs")
logs.create_log_group(logGroupName="/shop/api", tags=TAG)
logs.put_retention_policy(logGroupName="/shop/api", retentionInDays=14)
boto3.client("secretsmanager").create_secret(Name="shop/stripe", Description="Payments", SecretString="sk-do-not-write", Tags=tags())
boto3.client("ssm").put_parameter(Name="/shop/token", Type="SecureString", Value="tk-do-not-write", Description="A token", Tags=tags())
boto3.client("rds").create_db_subnet_group(DBSubnetGroupName="shop", DBSubnetGroupDescription="", SubnetIds=[public, private], Tags=tags())
boto3.client("rds").create_db_parameter_group(DBParameterGroupName="shop", DBParameterGroupFamily="postgres16", Description="Tuned", Tags=tags())

code = io.BytesIO()
with zipfile.ZipFile(code, "w") as archive:
    archive.writestr("main.py", "def run(event, context): pass")
boto3.client("lambda").create_function(
    FunctionName="checkout", Runtime="python3.12", Handler="main.run", Role=role, Timeout=20, Tags=TAG,
    Code={"ZipFile": code.getvalue()}, Environment={"Variables": {"PASSWORD": "pw-do-not-write"}},
)
print(json.dumps([vpc, public, private, gateway, table, web, db]))
