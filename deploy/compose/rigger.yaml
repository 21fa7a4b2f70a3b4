# Replace the examples with your own. docs/reference/settings.md lists every setting.
vault:
  address: https://vault.example.com
forge:
  organization: example-infra
  app:
    id: 1234567
    installation_id: 87654321
    private_key_file: /run/secrets/github-app.pem
  webhook_secret: ${WEBHOOK_SECRET}
backstage:
  url: https://backstage.example.com
  events_token: ${BACKSTAGE_EVENTS_TOKEN}
administrators: [platform]
accounts:
  main:
    id: "123456789012"
    role: rigger-apply
    plan_role: rigger-plan
api:
  listen: ":8080"
  vault_auth:
    role_id: example-api-role-id
    secret_id: ${API_SECRET_ID}
worker:
  listen: ":9090"
  drain: 40m
  vault_auth:
    role_id: example-worker-role-id
    secret_id: ${WORKER_SECRET_ID}
database:
  url: ${DATABASE_URL}
engine:
  plugin_dir: /opt/rigger/plugins
  data_dir: /var/lib/rigger
