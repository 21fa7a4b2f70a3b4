version: 2
project_name: rigger

builds:
  - env: [CGO_ENABLED=0]
    # Workers are made for Linux. On macOS the program is the command line.
    targets: [linux_amd64, linux_arm64, darwin_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "rigger_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - docs/**/*
      - templates/*/template.yaml
      - scripts/github-app-link
      - scripts/install-engine
      - scripts/install-tools
      - deploy/alerts.yml
      - deploy/environment.yml
      - deploy/github-app.json
      - deploy/helm/**/*
      - deploy/vault-iam/README.md
      - deploy/vault-iam/*.tf
      - deploy/vault-iam/policies/*
      - deploy/vault-pool/README.md
      - deploy/vault-pool/*.tf*

checksum:
  name_template: checksums.txt

release:
  draft: true
  github:
    owner: rigger
    name: rigger
