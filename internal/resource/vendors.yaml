# How each cloud and its Terraform provider spell what Rigger reads. vendor.go says what the keys mean.
# The first entry holds wherever nothing names a cloud.
- key: aws
  name: AWS
  providers: [aws, awscc]
  harmless: [alias, region, default_tags, max_retries, retry_mode, version, skip_metadata_api_check, user_agent]
  account_noun: account
  account_argument: allowed_account_ids
  account_in_list: true
  home_region: us-east-1
  region_pattern: ^[a-z]{2,4}(-gov|-de)?-(central|(north|south)(east|west)?|east|west)-\d$
  region_attributes: [region]
  regions: [
    af-south-1, ap-east-1, ap-east-2, ap-northeast-1, ap-northeast-2, ap-northeast-3, ap-south-1, ap-south-2,
    ap-southeast-1, ap-southeast-2, ap-southeast-3, ap-southeast-4, ap-southeast-5, ap-southeast-6, ap-southeast-7,
    ca-central-1, ca-west-1, eu-central-1, eu-central-2, eu-north-1, eu-south-1, eu-south-2, eu-west-1, eu-west-2,
    eu-west-3, il-central-1, me-central-1, me-south-1, mx-central-1, sa-east-1, us-east-1, us-east-2, us-west-1, us-west-2,
  ]
  labels:
    noun: tag
    attributes: [tags, tags_all]
    defaults: [default_tags, tags]
    id: rigger:id
    owner: rigger:owner
  machine:
    type: aws_instance
    size_path: instance_type
    # The sizes are spelt out, so that t3.mirco is a typing error and not a type newer than the prices.
    size_pattern: ^[a-z][a-z0-9-]{1,19}\.(nano|micro|small|medium|large|\d{0,4}xlarge|metal(-\d{1,4}xl)?)$
    state_path: instance_state
    restarting:
      - instance_type
      - user_data
      - user_data_base64
      - cpu_options[0].core_count
      - cpu_options[0].threads_per_core
      - capacity_reservation_specification[0].capacity_reservation_preference
  by_use: ^aws_(s3_bucket|s3_object|sqs_queue|sns_topic|dynamodb_table|lambda_function|cloudwatch_log_group|flow_log|ecr_repository|efs_file_system)$
  free: "^aws_(vpc|subnet|route|route_table\\w*|(egress_only_)?internet_gateway|network_acl\\w*|default_\\w+|(vpc_)?security_group\\w*|\
    vpc_dhcp_options\\w*|vpc_ipv[46]_cidr_block_association|iam_\\w+|\\w+_(subnet|parameter|option)_group|s3_bucket_\\w+|sqs_queue_\\w+|\
    sns_topic_policy|a?lb_(listener|target_group)\\w*|kms_alias|key_pair|launch_template|volume_attachment|eip_association|\
    secretsmanager_secret_version)$"
  dataless: "^aws_(vpc(_\\w+)?|subnet|route|route_table\\w*|main_route_table_association|\
    (egress_only_)?internet_gateway\\w*|nat_gateway|eip(_association)?|network_(acl\\w*|interface\\w*)|\
    default_\\w+|security_group\\w*|flow_log|iam_(role|user|group)(_\\w*polic\\w+)?|iam_(policy|instance_profile)|\
    \\w+_(subnet|parameter|option)_group|a?lb(_\\w+)?|sns_topic\\w*|kms_alias|key_pair|placement_group|\
    cloudwatch_(metric_alarm|event_(rule|target)))$"
  settings: ^aws_(s3_bucket_\w+|sqs_queue_\w*policy|dynamodb_(resource_policy|contributor_insights)|appautoscaling_(target|policy))$
  console:
    aws_instance: https://console.aws.amazon.com/ec2/home?region={region}#InstanceDetails:instanceId={id}
    aws_security_group: https://console.aws.amazon.com/ec2/home?region={region}#SecurityGroup:groupId={id}
    arn: https://console.aws.amazon.com/go/view?arn={id}
    "": https://console.aws.amazon.com/resource-groups/tag-editor/find-resources?region={region}
  naming:
    generated: ^([a-z]+(-[a-z]+){0,3}-([0-9a-f]{8}|[0-9a-f]{17}|[0-9a-f]{32})|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[A-Z][A-Z0-9]{11,31}|[a-z-]+-\d_\w{9,})$
    full: arn:(\$\{[^}]*\}|[\w*?-]+):[\w*?-]+:(\$\{[^}]*\}|[\w*?-]*):(\$\{[^}]*\}|[\w*?-]*):[^\s"',;<>()\[\]\\|]+
    nested: :(parameter/|log-group:|secret:|repository/|alias/)
    respelt:
      - {from: '\$\{[^}]*\}', to: '*'}
      - {from: ':sts:(:[^:]*):assumed-role/([^/]+).*', to: ':iam:$1:role/$2'}
      # A name in IAM is unique whatever its path.
      - {from: '(:iam::[^:]*:[\w-]+)/(.*/)?([^/]*)$', to: '$1/$3'}
    links:
      aws_s3_bucket: ['\bs3[an]?://([\w.-]+)', '\b([\w.-]+)\.s3[.-]([\w.-]+\.)?amazonaws\.com', '//s3[\w.-]*\.amazonaws\.com/([\w.-]+)']
      aws_sqs_queue: ['\bhttps?://[\w.:-]+/\d{12}/([\w.-]+)']
      aws_ecr_repository: ['\.dkr\.ecr\.[\w.-]+/([\w./-]+)']
      aws_kms_alias: ['^(alias/[\w/-]+)$']
      aws_dynamodb_table: ['^table/([\w.-]+)']
      aws_secretsmanager_secret: ['\{\{resolve:secretsmanager:([^:}]+)', '^/aws/reference/secretsmanager/([^:]+)']
      aws_ssm_parameter: ['\bresolve:ssm(?:-secure)?:([^:}]+)']
    parts: ^(default_(security_group|route_table|network_acl)_id|main_route_table_id|primary_network_interface_id|root_block_device\.volume_id|master_user_secret\.secret_arn|unique_id)$
    plain: ^aws_(rds|docdb|neptune|redshift)\w*\.(database|db)_name$
    public: (^|:parameter|resolve:ssm:)/aws/service/|:aws:policy/|(^|:)alias/aws/
    local: ^aws_(iam_policy_document|arn|partition|region|caller_identity|default_tags|cloudwatch_log_data_protection_policy_document)$
    services: {alb: lb, rds: db}
    defaults: ^aws_default_
    refusing: "^aws_(a?lb|a?lb_target_group|secretsmanager_secret|efs_file_system|cognito_user_pool_domain|s3_bucket|dynamodb_table|\
      iam_(role|user|group|policy|instance_profile)|db_instance|rds_cluster|lambda_function|ecr_repository|cloudwatch_log_group|key_pair)$"
    slow: ^aws_sqs_queue$
    sweeping: ^aws_iam_policy_attachment$
  import_ids:
    aws_athena_workgroup: "{name}"
    aws_autoscaling_group: "{name}"
    aws_backup_vault: "{name}"
    aws_cloudformation_stack: "{name}"
    aws_cloudwatch_composite_alarm: "{alarm_name}"
    aws_cloudwatch_dashboard: "{dashboard_name}"
    aws_cloudwatch_event_bus: "{name}"
    aws_cloudwatch_event_rule: "{event_bus_name}/{name}"
    aws_cloudwatch_log_destination: "{name}"
    aws_cloudwatch_log_group: "{name}"
    aws_cloudwatch_log_resource_policy: "{policy_name}"
    aws_cloudwatch_log_stream: "{log_group_name}:{name}"
    aws_cloudwatch_metric_alarm: "{alarm_name}"
    aws_cloudwatch_metric_stream: "{name}"
    aws_codebuild_project: "arn:{partition}:codebuild:{region}:{account}:project/{name}"
    aws_db_cluster_snapshot: "{db_cluster_snapshot_identifier}"
    aws_db_instance: "{identifier}"
    aws_db_option_group: "{name}"
    aws_db_parameter_group: "{name}"
    aws_db_snapshot: "{db_snapshot_identifier}"
    aws_db_subnet_group: "{name}"
    aws_dynamodb_table: "{name}"
    aws_ec2_tag: "{resource_id},{key}"
    aws_ecr_lifecycle_policy: "{repository}"
    aws_ecr_repository: "{name}"
    aws_ecr_repository_policy: "{repository}"
    aws_ecs_cluster: "{name}"
    aws_elasticache_cluster: "{cluster_id}"
    aws_elasticache_parameter_group: "{name}"
    aws_elasticache_replication_group: "{replication_group_id}"
    aws_elasticache_subnet_group: "{name}"
    aws_glue_catalog_database: "{account}:{name}"
    aws_glue_catalog_table: "{account}:{database_name}:{name}"
    aws_iam_group: "{name}"
    aws_iam_group_policy: "{group}:{name}"
    aws_iam_instance_profile: "{name}"
    aws_iam_policy: "arn:{partition}:iam::{account}:policy{path}{name}"
    aws_iam_role: "{name}"
    aws_iam_role_policy: "{role}:{name}"
    aws_iam_role_policy_attachment: "{role}/{policy_arn}"
    aws_iam_user: "{name}"
    aws_iam_user_policy: "{user}:{name}"
    aws_iam_user_policy_attachment: "{user}/{policy_arn}"
    aws_iot_policy: "{name}"
    aws_iot_thing: "{name}"
    aws_key_pair: "{key_name}"
    aws_kinesis_firehose_delivery_stream: "arn:{partition}:firehose:{region}:{account}:deliverystream/{name}"
    aws_kinesis_stream: "{name}"
    aws_kms_alias: "{name}"
    aws_lambda_alias: "{function_name}/{name}"
    aws_lambda_function: "{function_name}"
    aws_lambda_permission: "{function_name}/{statement_id}"
    aws_network_acl_rule: "{network_acl_id}:{rule_number}:{protocol}:{egress}"
    aws_placement_group: "{name}"
    aws_rds_cluster: "{cluster_identifier}"
    aws_rds_cluster_instance: "{identifier}"
    aws_rds_cluster_parameter_group: "{name}"
    aws_redshift_subnet_group: "{name}"
    aws_route: "{route_table_id}_{destination_cidr_block|destination_ipv6_cidr_block|destination_prefix_list_id}"
    aws_route53_record: "{zone_id}_{name}_{type}"
    aws_route_table_association: "{subnet_id|gateway_id}/{route_table_id}"
    aws_s3_bucket: "{bucket}"
    aws_s3_object: "{bucket}/{key}"
    aws_security_group_rule: "{security_group_id}_{type}_{protocol}_{from_port}_{to_port}_{cidr_blocks|ipv6_cidr_blocks|prefix_list_ids|source_security_group_id}"
    aws_ses_domain_identity: "{domain}"
    aws_ses_email_identity: "{email}"
    aws_sfn_activity: "arn:{partition}:states:{region}:{account}:activity:{name}"
    aws_sfn_state_machine: "arn:{partition}:states:{region}:{account}:stateMachine:{name}"
    aws_sns_topic: "arn:{partition}:sns:{region}:{account}:{name}"
    aws_sqs_queue: "https://sqs.{region}.amazonaws.com/{account}/{name}"
    aws_ssm_parameter: "{name}"
    aws_volume_attachment: "{device_name}:{volume_id}:{instance_id}"

- key: gcp
  name: Google Cloud
  providers: [google, google-beta]
  harmless: [alias, project, region, zone, default_labels, add_terraform_attribution_label, request_timeout, version]
  account_noun: project
  account_argument: project
  account_attribute: project
  home_region: us-central1
  # The last few span regions, and suit only what is stored.
  region_pattern: ^([a-z]{2,20}-(central|(north|south)(east|west)?|east|west)\d{1,2}|us|eu|asia|(nam|eur|asia)\d{1,2})$
  region_attributes: [region, location, zone]
  regions: [
    africa-south1, asia-east1, asia-east2, asia-northeast1, asia-northeast2, asia-northeast3, asia-south1, asia-south2,
    asia-southeast1, asia-southeast2, australia-southeast1, australia-southeast2, europe-central2, europe-north1,
    europe-north2, europe-southwest1, europe-west1, europe-west10, europe-west12, europe-west2, europe-west3,
    europe-west4, europe-west6, europe-west8, europe-west9, me-central1, me-central2, me-west1, northamerica-northeast1,
    northamerica-northeast2, northamerica-south1, southamerica-east1, southamerica-west1, us-central1, us-east1,
    us-east4, us-east5, us-south1, us-west1, us-west2, us-west3, us-west4,
  ]
  labels:
    noun: label
    attributes: [labels, terraform_labels, effective_labels]
    defaults: [default_labels]
    id: rigger-id
    owner: rigger-owner
    forbidden: "[^a-z0-9_-]"
    longest: 63
  machine:
    type: google_compute_instance
    size_path: machine_type
    size_pattern: ^([a-z]\d[a-z]{0,2}-(micro|small|medium|(standard|highmem|highcpu|megamem|ultramem|hypermem|\w+gpu)-\d{1,4}[a-z]?(-[a-z]+)*)|([a-z]\d[a-z]{0,2}-)?custom-\w+-\d+(-ext)?)$
    state_path: current_status
    states:
      RUNNING: running
      PROVISIONING: pending
      STAGING: pending
      REPAIRING: pending
      PENDING: pending
      PENDING_STOP: stopping
      STOPPING: stopping
      SUSPENDING: stopping
      DEPROVISIONING: stopping
      SUSPENDED: stopped
      STOPPED: stopped
      TERMINATED: stopped
    restarting: [machine_type]
    disk: [boot_disk, initialize_params]
  by_use: ^google_(storage_bucket(_object)?|pubsub_(topic|subscription)|bigquery_(dataset|table)|cloud_run_\w+|cloudfunctions2?_function|artifact_registry_repository)$
  free: ^google_(compute_(network|subnetwork|firewall|route|instance_template)|service_account|project_service|\w+_iam_\w+)$
  dataless: "^google_(compute_(network|subnetwork|firewall|route|router\\w*|(global_)?address)|project_service|\
    pubsub_topic|\\w+_iam_(member|binding|policy))$"
  settings: ^google_(\w+_iam_(member|binding|policy)|project_service|storage_bucket_(acl|object))$
  console:
    google_compute_instance: https://console.cloud.google.com/compute/instances?project={account}
    google_storage_bucket: https://console.cloud.google.com/storage/browser/{id}?project={account}
    "": https://console.cloud.google.com/iam-admin/asset-inventory/resources?project={account}
  naming:
    generated: ^\b$
    full: \bprojects/[^/\s"']+/[^\s"',;]+
    nested: ^\b$
    links:
      google_storage_bucket: ['\bgs://([\w.-]+)', '^b/([\w.-]+)$', '/buckets/([\w.-]+)', '//storage\.googleapis\.com/([\w.-]+)']
      google_service_account: ['\b([\w-]+)@[\w-]+\.iam\.gserviceaccount\.com']
    parts: ^self_link$
    plain: ^\b$
    public: \bprojects/[\w-]+-cloud/global/images/
    local: ^google_(iam_policy|client_config)$
    defaults: ^google_project_default_
    refusing: ^google_
    slow: ^\b$
    sweeping: ^google_(project|folder|organization)_iam_(policy|binding)$
  import_ids:
    google_artifact_registry_repository: projects/{account}/locations/{location|region}/repositories/{repository_id}
    google_bigquery_dataset: projects/{account}/datasets/{dataset_id}
    google_bigquery_table: projects/{account}/datasets/{dataset_id}/tables/{table_id}
    google_cloud_run_v2_service: projects/{account}/locations/{location}/services/{name}
    google_compute_address: projects/{account}/regions/{region}/addresses/{name}
    google_compute_disk: projects/{account}/zones/{zone}/disks/{name}
    google_compute_firewall: projects/{account}/global/firewalls/{name}
    google_compute_global_address: projects/{account}/global/addresses/{name}
    google_compute_instance: projects/{account}/zones/{zone}/instances/{name}
    google_compute_network: projects/{account}/global/networks/{name}
    google_compute_route: projects/{account}/global/routes/{name}
    google_compute_router: projects/{account}/regions/{region}/routers/{name}
    google_compute_subnetwork: projects/{account}/regions/{region}/subnetworks/{name}
    google_container_cluster: projects/{account}/locations/{location}/clusters/{name}
    google_dns_managed_zone: projects/{account}/managedZones/{name}
    google_pubsub_subscription: projects/{account}/subscriptions/{name}
    google_pubsub_topic: projects/{account}/topics/{name}
    google_redis_instance: projects/{account}/locations/{region}/instances/{name}
    google_secret_manager_secret: projects/{account}/secrets/{secret_id}
    google_service_account: projects/{account}/serviceAccounts/{account_id}@{account}.iam.gserviceaccount.com
    google_sql_database: projects/{account}/instances/{instance}/databases/{name}
    google_sql_database_instance: projects/{account}/instances/{name}
    google_storage_bucket: "{name}"
