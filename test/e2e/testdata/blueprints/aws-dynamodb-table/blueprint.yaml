name: aws-dynamodb-table
title: DynamoDB table
description: An on-demand table.
type: database
recover:
  aws_dynamodb_table: {service: dynamodb, resource_type: table, import_id: last_segment}
