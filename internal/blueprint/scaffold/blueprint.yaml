name: "BLUEPRINT_NAME"
title: "BLUEPRINT_NAME"
description: A notification topic. Replace it with what this blueprint provides.

# The entity's spec.type in the catalog.
type: "BLUEPRINT_NAME"

# Inputs that are trimmed and lower-cased.
lowercase: []

# The input that sets each attribute, so that an owner can accept a change made in AWS:
#
# attributes:
#   aws_sns_topic.this.display_name: display_name

# How to import a type that `rigger blueprint check` says cannot be recovered after a crash:
#
# recover:
#   aws_dynamodb_table: {service: dynamodb, resource_type: table, import_id: last_segment}
