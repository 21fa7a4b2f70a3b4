SHELL := /usr/bin/env bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:

PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

export RIGGER_TOOLS ?= $(CURDIR)/.tools
export PATH := $(RIGGER_TOOLS)/bin:$(PATH):$(RIGGER_TOOLS)/deploy/bin
export AWS_EC2_METADATA_DISABLED := true
export CHECKPOINT_DISABLE := 1
export TF_CLI_CONFIG_FILE := /dev/null
export YARN_ENABLE_TELEMETRY := 0

YARN := cd backstage-module && yarn
NODE_MODULES := backstage-module/node_modules/.yarn-state.yml
PORTAL := backstage-module/portal/app/dist/index.html
# schema.ts holds only types, and every type check writes it anew.
PORTAL_SOURCES := $(shell find backstage-module/plugins backstage-module/portal \
	\( -name node_modules -o -name dist -o -name schema.ts \) -prune -o -type f -print 2>/dev/null)
MODULES := $(wildcard templates/*/module)
# The browser tests that make test runs. make test-long has the rest.
MAIN_JOURNEYS := journey.both.spec|approval.spec

.PHONY: help demo tools deploy-tools build install release freeze freeze-api portal test test-go test-ts test-terraform \
	test-browser test-long test-install lint lint-go lint-ts lint-terraform lint-shell lint-release bench chaos chromium node-modules go-modules

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' Makefile

demo: tools build portal ## Start the sandbox with the portal, and provision demo-vm
	@exec bin/rigger sandbox --dir .sandbox --tools "$(RIGGER_TOOLS)" --portal . --demo

tools: ## Install the pinned programs into .tools (about 3 GB)
	@scripts/install-tools deploy/environment.yml "$(RIGGER_TOOLS)"

deploy-tools: tools
	@scripts/install-tools deploy/environment-deploy.yml "$(RIGGER_TOOLS)/deploy"

build: go-modules ## Build bin/rigger
	go build -ldflags "-X main.version=$(VERSION)" -o bin/rigger .

install: build ## Install PREFIX/bin/rigger
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/rigger "$(DESTDIR)$(PREFIX)/bin/rigger"

release: deploy-tools go-modules ## Build the release archives in dist, and publish nothing
	goreleaser release --clean --snapshot

freeze: freeze-api deploy-tools build ## Store what the release NAME promises: its OpenAPI document, and a database
	scripts/store-database bin/rigger "$(NAME)"

freeze-api:
	@test -n "$(NAME)" || { echo "Name the release, as in: make freeze NAME=v0.2.0" >&2; exit 1; }
	cp api/openapi.json "api/testdata/released/$(NAME).json"

portal: $(PORTAL) ## Build the demo portal

test: test-go test-ts test-terraform test-browser ## Run the tests; test-go, test-ts, test-terraform and test-browser run a part

test-go: deploy-tools go-modules portal
	go test -ldflags=-w -vet=off -timeout 25m $$(go list ./... | grep -v /test/chaos)

test-ts: node-modules
	$(YARN) test

test-terraform: tools
	@scripts/test-modules "$(RIGGER_TOOLS)/plugins" $(MODULES)

test-browser: tools chromium build portal
	$(YARN) e2e --grep '$(MAIN_JOURNEYS)'

test-long: test-install chromium build portal ## Run the slow suites: faults, more seeds, the other browser tests, installation
	go test -ldflags=-w -vet=off -timeout 25m ./test/chaos
	go test -ldflags=-w -vet=off ./internal/service -run NoSequence -games 100
	$(YARN) e2e --grep-invert '$(MAIN_JOURNEYS)'
	backstage-module/e2e/try-packed

test-install: deploy-tools go-modules ## Provision and destroy an instance from a release archive, and from make install
	scripts/test-install

lint: lint-go lint-ts lint-terraform lint-shell lint-release ## Run every linter

lint-go: tools go-modules
	golangci-lint run

lint-ts: node-modules
	$(YARN) tsc
	$(YARN) lint

lint-terraform: tools
	terraform fmt -check -diff -recursive templates deploy
	for module in $(MODULES) deploy/vault-iam; do tflint --chdir="$$module" --config="$(CURDIR)/.tflint.hcl"; done

lint-shell: tools
	shellcheck .ci/run scripts/*

lint-release: deploy-tools
	actionlint .github/workflows/*.yml
	goreleaser check

bench: tools build ## Measure Rigger against a plain Terraform job
	go run ./test/bench $(ARGS)

chaos: tools build ## Inject faults into real processes, and check that nothing leaks
	go run ./test/chaos $(ARGS)

chromium:
	@scripts/install-chromium

go-modules:
	@command -v go >/dev/null || { echo "Install Go 1.26 or later, then run make again." >&2; exit 1; }
	@go mod download

node-modules: $(NODE_MODULES)

$(NODE_MODULES): backstage-module/package.json backstage-module/yarn.lock | tools
	$(YARN) install --immutable --mode=skip-build
	@touch $@

$(PORTAL): $(NODE_MODULES) $(PORTAL_SOURCES)
	$(YARN) build:portal
