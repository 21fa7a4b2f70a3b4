"""Usage: make.py table|topic NAME [KEY=VALUE...]

Makes, with some tags, an object that a stored database speaks of.
"""
import sys

import boto3

kind, name, *pairs = sys.argv[1:]
tags = [{"Key": key, "Value": value} for key, value in (pair.split("=", 1) for pair in pairs)]

if kind == "table":
    boto3.client("dynamodb").create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        Tags=tags,
    )
else:
    boto3.client("sns").create_topic(Name=name, Attributes={"DisplayName": "News"}, Tags=tags)
