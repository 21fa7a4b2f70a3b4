api:
  tlsSecret: rigger-api-tls
apiAuthority: |
  -----BEGIN CERTIFICATE-----
  -----END CERTIFICATE-----
worker:
  enabled: false
  env: [{name: OF_THE_WORKER, value: "1"}]
controller:
  enabled: true
config:
  worker: {apply_timeout: 2h}
  providers:
    postgresql: {settings: {host: shared}}
poolDefaults:
  nodeSelector: {pool: platform}
pools:
  dev:
    config:
      accounts:
        dev: {id: "111111111111", role: rigger-dev}
  prod:
    replicas: 0
    drainMinutes: 70
    nodeSelector: {}
    secret: production
    config:
      worker:
        vault_auth: {role_id: rigger-pool-prod, secret_id: "${SECRET_ID}"}
      accounts:
        prod: {id: "222222222222", role: rigger-prod}
      providers:
        postgresql: {settings: {host: prod}}
