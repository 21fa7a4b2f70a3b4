module github.com/rigger/rigger/integrations/pulumi

go 1.26.8

require (
	github.com/rigger/rigger v0.0.0
	github.com/rigger/rigger/integrations/harness v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/cenkalti/backoff/v5 v5.0.3 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
)

replace github.com/rigger/rigger => ../..

replace github.com/rigger/rigger/integrations/harness => ../harness
