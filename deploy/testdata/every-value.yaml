imagePullSecrets: [{name: images}]
config:
  blueprint_dir: /blueprints
api: &process
  replicas: 3
  env: [{name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector:4318"}]
  volumes: [{name: blueprints, configMap: {name: blueprints}}]
  volumeMounts: [{name: blueprints, mountPath: /blueprints}]
  podAnnotations: {team: platform}
  nodeSelector: {pool: platform}
  tolerations: [{key: platform, operator: Exists}]
worker:
  <<: *process
  drainMinutes: 70
ingress:
  className: nginx
  tlsSecret: ""
  annotations: {team: platform}
