# The demo portal. `rigger sandbox --portal` sets the variables. Anyone who reaches the port can sign
# in as anyone, so it listens on loopback only.
app:
  title: Rigger
  baseUrl: http://127.0.0.1:${PORTAL_PORT:-7007}
  disableStaticFallbackCache: true
  extensions:
    - app/routes:
        config:
          redirects:
            - from: /
              to: /catalog
    - catalog-filter:catalog/kind:
        config:
          initialFilter: resource

organization:
  name: Rigger demo

backend:
  baseUrl: http://127.0.0.1:${PORTAL_PORT:-7007}
  listen: 127.0.0.1:${PORTAL_PORT:-7007}
  actions:
    pluginSources: [rigger]
  csp:
    upgrade-insecure-requests: false
  database:
    client: pg
    connection: ${PORTAL_DATABASE_URL}
    knexConfig:
      pool: { min: 0, max: 8 }
  auth:
    externalAccess:
      - type: static
        options:
          token: ${RIGGER_EVENTS_TOKEN}
          subject: rigger
        accessRestrictions:
          - plugin: rigger

rigger:
  baseUrl: ${RIGGER_URL}
  catalog:
    reconcileInterval: { seconds: 30 }
    templateInterval: { seconds: 5 }

auth:
  providers:
    guest: { title: Developer in team-a, group: team-a }
    team-b-member: { title: Developer in team-b, group: team-b }
    admin: { title: Administrator, group: platform }
    reviewer: { title: Second administrator, group: platform }

integrations:
  gitea:
    - host: ${GITEA_HOST}
      baseUrl: ${GITEA_URL}
      password: ${GITEA_TOKEN}
  # Backstage adds github.com unless it is configured, and the demo must not reach it.
  github:
    - host: github.com
      apiBaseUrl: ${GITEA_URL}
      rawBaseUrl: ${GITEA_URL}

events:
  useEventBus: never

scaffolder:
  taskRecovery:
    enabled: true

catalog:
  stitchingStrategy:
    pollingInterval: { milliseconds: 100 }
  rules:
    - allow: [Location, Resource]
  locations:
    - type: file
      target: portal/org.yaml
      rules:
        - allow: [Group, User, Component, System]
    - type: file
      target: ${RIGGER_TEMPLATES}/*/template.yaml
      rules:
        - allow: [Template]
