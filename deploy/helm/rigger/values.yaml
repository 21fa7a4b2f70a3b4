# The image that you built from deploy/Dockerfile, with its tag.
image: ""
imagePullSecrets: []

# The Secret whose key DATABASE_URL locates PostgreSQL.
databaseSecret: rigger-database

# rigger.yaml; see docs/reference/settings.md. The chart sets database.url, both listen addresses and worker.drain.
config:
  api:
    vault_auth: {method: kubernetes, role: rigger-api}
  worker:
    vault_auth: {method: kubernetes, role: rigger-worker}
  engine:
    plugin_dir: /opt/rigger/plugins
    data_dir: /var/lib/rigger
  forge:
    webhook_secret: ${WEBHOOK_SECRET}
  backstage:
    events_token: ${BACKSTAGE_EVENTS_TOKEN}

# Each process runs as the service account RELEASE-api or RELEASE-worker. Each key of its Secret is a variable for
# ${NAME} in config, and a file in /etc/rigger-secrets.
api:
  replicas: 2
  secret: rigger-api
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  # These go into the pod or its container as written.
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

worker:
  replicas: 2
  secret: rigger-worker
  # How long a stopping worker may finish its runs. It then saves their states, and another worker goes on.
  drainMinutes: 40
  # The memory limit decides how many runs a worker takes: one for each 300 MiB past the first 512.
  resources:
    requests: {cpu: "1", memory: 3Gi}
    limits: {memory: 3Gi}
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

# The job that migrates the database has the secret, env, volumes, volumeMounts, resources, nodeSelector and tolerations
# of api. A key here replaces one, such as volumes that exist only once the release does.
migrate: {}

# With a host, an Ingress exposes the API and the webhook, but not /metrics.
ingress:
  host: ""
  className: ""
  tlsSecret: rigger-tls
  annotations: {}

# The controller for CloudResource objects. docs/operators/configuration.md says how a namespace signs in.
controller:
  enabled: false
  # Each must exist. It gets the service account, and the controller may read and write Secrets there.
  namespaces: []
  serviceAccount: rigger
  # The API's address. This release's by default.
  url: ""
  # Tells this cluster's objects from another's.
  cluster: kubernetes
  interval: 10m
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}
