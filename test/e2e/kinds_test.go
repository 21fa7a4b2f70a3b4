package e2e

// kind is a type of object that one team has and another goes for.
type kind struct {
	service, objectType string
	// body makes one, with NAME for its name.
	body string
	// name and arn are the attributes that others know it by. Without an arn it has none.
	name, arn string
	// arguments matches TYPE.ARGUMENT wherever the provider's manual says that the name goes, and arns where the ARN does.
	arguments, arns string
	// numbered is set if the cloud gives it an id, and itself refuses a second of its name.
	numbered bool
}

const anyonePolicy = `jsonencode({Version = "2012-10-17", Statement = [{Effect = "Allow", Action = "sts:AssumeRole", Principal = {Service = "ec2.amazonaws.com"}}]})`

var kinds = []kind{
	{service: "sns", objectType: "aws_sns_topic", body: `name = NAME`, name: "name", arn: "arn",
		arguments: `^data\.aws_sns_topic\.name$`, arns: `(topic_arns?|sns_topic_\w*policy\.arn|_alarm\.\w+_actions)$`},
	{service: "sqs", objectType: "aws_sqs_queue", body: `name = NAME`, name: "url", arn: "arn",
		arguments: `\.queue_url$`, arns: `(event_source_mapping\.event_source_arn|sns_topic_subscription\.endpoint|event_target\.arn)$`},
	{service: "s3", objectType: "aws_s3_bucket", body: `bucket = NAME`, name: "bucket", arn: "arn",
		arguments: `\.(target_|s3_)?bucket(_name)?$`, arns: `(bucket_arn|flow_log\.log_destination)$`},
	{service: "dynamodb", objectType: "aws_dynamodb_table", name: "name", arn: "arn",
		body:      "name = NAME\nbilling_mode = \"PAY_PER_REQUEST\"\nhash_key = \"id\"\nattribute {\nname = \"id\"\ntype = \"S\"\n}",
		arguments: `aws_dynamodb_\w+\.(table_name|restore_source_name)$|^data\.aws_dynamodb_table\.name$`, arns: `aws_dynamodb_\w+\.\w*(table|resource)_arn$`},
	{service: "ssm", objectType: "aws_ssm_parameter", body: "name = \"/${NAME}/key\"\ntype = \"String\"\nvalue = var.name\noverwrite = true", name: "name", arn: "arn",
		arguments: `^data\.aws_ssm_parameter\.name$`, arns: `^data\.aws_ssm_parameter\.name$`},
	{service: "ssm", objectType: "aws_ssm_document", name: "name",
		body:      "name = NAME\ndocument_type = \"Command\"\ncontent = jsonencode({schemaVersion = \"2.2\", mainSteps = [{action = \"aws:runShellScript\", name = \"a\", inputs = {runCommand = [\"true\"]}}]})",
		arguments: `^data\.aws_ssm_document\.name$`},
	{service: "secretsmanager", objectType: "aws_secretsmanager_secret", body: `name = NAME`, name: "name", arn: "arn",
		arguments: `aws_secretsmanager_\w+\.secret_id$|^data\.aws_secretsmanager_secret\.name$`, arns: `\.secret_(id|arn)$`},
	{service: "iam", objectType: "aws_iam_role", body: "name = NAME\nassume_role_policy = " + anyonePolicy, name: "name", arn: "arn",
		arguments: `aws_iam_\w+\.(roles?|role_name)$|\.iam_role$|^data\.aws_iam_role\.name$`, arns: `role_arn$`},
	{service: "iam", objectType: "aws_iam_user", body: `name = NAME`, name: "name", arn: "arn",
		arguments: `aws_iam_\w+\.(users?|user_?name)$`, arns: `\.(grantee_principal|policy_source_arn)$`},
	{service: "iam", objectType: "aws_iam_group", body: `name = NAME`, name: "name", arguments: `aws_iam_\w+\.(groups?|group_name)$`},
	{service: "iam", objectType: "aws_iam_policy", name: "name", arn: "arn",
		body:      "name = NAME\npolicy = jsonencode({Version = \"2012-10-17\", Statement = [{Effect = \"Allow\", Action = \"sts:GetCallerIdentity\", Resource = \"*\"}]})",
		arguments: `^data\.aws_iam_policy\.name$`, arns: `aws_iam_\w+\.(\w*policy_arns?|permissions_boundary)$`},
	{service: "iam", objectType: "aws_iam_instance_profile", body: `name = NAME`, name: "name",
		arguments: `\.iam_instance_profile$|^data\.aws_iam_instance_profile\.name$`},
	{service: "logs", objectType: "aws_cloudwatch_log_group", body: `name = NAME`, name: "name", arn: "arn",
		arguments: `\.log_group_names?$|^data\.aws_cloudwatch_log_group\.name$`, arns: `log_group_arn(_list)?$`},
	{service: "logs", objectType: "aws_cloudwatch_log_resource_policy", body: "policy_name = NAME\npolicy_document = " + anyonePolicy, name: "policy_name"},
	{service: "elasticache", objectType: "aws_elasticache_subnet_group", body: "name = NAME\nsubnet_ids = data.aws_subnets.any.ids", name: "name",
		arguments: `aws_elasticache_\w+\.subnet_group_name$|^data\.aws_elasticache_subnet_group\.name$`},
	{service: "ses", objectType: "aws_ses_email_identity", body: `email = "${NAME}@example.com"`, name: "email", arn: "arn", arns: `aws_ses_\w+\.identity$`},
	{service: "ses", objectType: "aws_ses_configuration_set", body: `name = NAME`, name: "name", arguments: `aws_ses_\w+\.configuration_set_name$`},
	{service: "events", objectType: "aws_cloudwatch_event_rule", body: "name = NAME\nschedule_expression = \"rate(1 day)\"", name: "name", arn: "arn",
		arguments: `event_target\.rule$`, arns: `lambda_permission\.source_arn$`},
	{service: "events", objectType: "aws_cloudwatch_event_bus", body: `name = NAME`, name: "name", arn: "arn",
		arguments: `\.event_bus_name$|^data\.aws_cloudwatch_event_bus\.name$`, arns: `event_archive\.event_source_arn$`},
	{service: "ecr", objectType: "aws_ecr_repository", body: `name = NAME`, name: "name",
		arguments: `aws_ecr_\w+\.repository(_name)?$|^data\.aws_ecr_repository\.name$`},
	{service: "ecs", objectType: "aws_ecs_cluster", body: `name = NAME`, name: "name", arn: "arn",
		arguments: `aws_ecs_\w+\.cluster(_name)?$`, arns: `aws_ecs_\w+\.cluster(_arn)?$`},
	{service: "kms", objectType: "aws_kms_alias", body: "name = \"alias/${NAME}\"\ntarget_key_id = var.key", name: "name",
		arguments: `aws_kms_(key|ciphertext|public_key)\.key_id$|\.kms_master_key_id$|^data\.aws_kms_alias\.name$`},
	{service: "ec2", objectType: "aws_key_pair", name: "key_name", arguments: `\.key_name$`,
		body: "key_name = NAME\npublic_key = \"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g\""},
	{service: "ec2", objectType: "aws_security_group", body: `name = NAME`, name: "id", arguments: `security_group_ids?$`, numbered: true},
	{service: "ec2", objectType: "aws_launch_template", body: "name = NAME\nlifecycle { ignore_changes = [tag_specifications] }", name: "name",
		arguments: `^data\.aws_launch_template\.name$`, numbered: true},
	{service: "rds", objectType: "aws_db_parameter_group", body: "name = NAME\nfamily = \"postgres16\"", name: "name",
		arguments: `^aws_db_instance\.parameter_group_name$|\.db_(instance_)?parameter_group_name$|^data\.aws_db_parameter_group\.name$`},
	{service: "rds", objectType: "aws_db_option_group", body: "name = NAME\nengine_name = \"mysql\"\nmajor_engine_version = \"8.0\"", name: "name",
		arguments: `aws_db_\w+\.option_group_name$`},
	{service: "rds", objectType: "aws_db_subnet_group", body: "name = NAME\nsubnet_ids = data.aws_subnets.any.ids", name: "name",
		arguments: `\.db_subnet_group_name$|^data\.aws_db_subnet_group\.name$`},
	{service: "glue", objectType: "aws_glue_catalog_database", body: `name = NAME`, name: "name", arguments: `aws_glue_\w+\.database_name$`},
	{service: "rds", objectType: "aws_rds_cluster_parameter_group", body: "name = NAME\nfamily = \"aurora-postgresql16\"", name: "name",
		arguments: `\.db_cluster_parameter_group_name$`},
	// Rigger is told nothing of the types of SES, and the provider gives them no identity.
	{service: "ses", objectType: "aws_ses_template", body: "name = NAME\nsubject = var.name\ntext = \"a\"", name: "name"},
}
