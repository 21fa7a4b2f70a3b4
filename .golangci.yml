version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - godox
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # main → cmd → api, worker → drift, adoption → service → store, blueprint, policy → resource
    depguard:
      rules:
        resource:
          files: ['**/internal/resource/*.go', '!$test']
          list-mode: lax
          allow: [github.com/rigger/rigger/internal/yaml]
          deny:
            - {pkg: github.com/rigger/rigger, desc: the domain does no I/O}
            - {pkg: github.com/jackc, desc: the domain does no I/O}
        client:
          files: ['${base-path}/client/**', '!$test']
          list-mode: lax
          allow: [github.com/rigger/rigger/client]
          deny:
            - {pkg: github.com/rigger/rigger, desc: the public client stands alone}
        integrations:
          files: ['${base-path}/integrations/**']
          deny:
            - {pkg: github.com/rigger/rigger/internal, desc: an integration uses only the public client}
        internal:
          files: ['${base-path}/internal/**']
          deny:
            - {pkg: github.com/rigger/rigger/api, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/worker, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/cmd, desc: imports point one way}
        below-service:
          files:
            - '**/internal/store/**'
            - '**/internal/blueprint/**'
            - '**/internal/policy/**'
            - '**/internal/gate/**'
            - '**/internal/identity/**'
            - '**/internal/cloud/**'
            - '!$test'
          deny:
            - {pkg: github.com/rigger/rigger/internal/service, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/internal/drift, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/internal/adoption, desc: imports point one way}
        api:
          files: ['${base-path}/api/**', '!$test']
          deny:
            - {pkg: github.com/rigger/rigger/worker, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/cmd, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/sandbox, desc: imports point one way}
        worker:
          files: ['${base-path}/worker/**', '!$test']
          deny:
            - {pkg: github.com/rigger/rigger/api, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/cmd, desc: imports point one way}
            - {pkg: github.com/rigger/rigger/sandbox, desc: imports point one way}
        worker-alone:
          # The worker, and all that it imports.
          files:
            - '${base-path}/worker/**'
            - '**/internal/work/**'
            - '**/internal/adoption/**'
            - '**/internal/bounded/**'
            - '**/internal/blueprint/**'
            - '**/internal/cloud/**'
            - '**/internal/config/**'
            - '**/internal/identity/**'
            - '**/internal/periodic/**'
            - '**/internal/policy/rule/**'
            - '**/internal/price/**'
            - '**/internal/probe/**'
            - '**/internal/statefile/**'
            - '**/internal/vault/**'
            - '**/internal/yaml/**'
            - '!$test'
          deny:
            - {pkg: github.com/rigger/rigger/internal/store, desc: a worker knows only worker.Control}
            - {pkg: github.com/rigger/rigger/internal/service, desc: a worker knows only worker.Control}
            - {pkg: github.com/rigger/rigger/internal/drift, desc: a worker knows only worker.Control}
            - {pkg: github.com/rigger/rigger/internal/gate, desc: a worker knows only worker.Control}
            - {pkg: github.com/riverqueue, desc: a worker has no database}
            - {pkg: github.com/jackc, desc: a worker has no database}
        one-cloud:
          files: ['**/*.go', '!$test', '!**/internal/cloud/*/**', '!**/sandbox/**', '!${base-path}/test/**']
          deny:
            - {pkg: github.com/aws, desc: a cloud's SDK belongs under internal/cloud}
        one-yaml:
          files: ['**/*.go', '!$test', '!**/internal/yaml/*.go']
          deny:
            - {pkg: go.yaml.in, desc: internal/yaml reads YAML within limits}
            - {pkg: gopkg.in/yaml, desc: internal/yaml reads YAML within limits}
            - {pkg: sigs.k8s.io/yaml, desc: internal/yaml reads YAML within limits}
            - {pkg: k8s.io/apimachinery/pkg/util/yaml, desc: internal/yaml reads YAML within limits}
            - {pkg: github.com/goccy/go-yaml, desc: internal/yaml reads YAML within limits}
            - {pkg: github.com/ghodss/yaml, desc: internal/yaml reads YAML within limits}
            - {pkg: github.com/zclconf/go-cty-yaml, desc: internal/yaml reads YAML within limits}
        which-cloud:
          files: ['**/*.go', '!$test', '!**/cmd/daemon/**', '!**/internal/cloud/*/**', '!**/servicetest/**']
          deny:
            - {pkg: github.com/rigger/rigger/internal/cloud/, desc: only the daemon knows which clouds there are}
    errcheck:
      exclude-functions:
        # Deferred after a commit, it has nothing to report.
        - (github.com/jackc/pgx/v5.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
