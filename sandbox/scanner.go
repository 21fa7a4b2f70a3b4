package sandbox

import (
	"errors"
	"fmt"
	"os"

	"github.com/rigger/rigger/deploy"
	"github.com/rigger/rigger/internal/config"
)

// Trivy returns the scanner of deploy/trivy.yaml, with the program that `make tools` has installed.
func (t Tools) Trivy() (config.Scanner, error) {
	file, err := os.CreateTemp("", "trivy-*.yaml")
	if err != nil {
		return config.Scanner{}, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(deploy.Trivy)
	if err := errors.Join(err, file.Close()); err != nil {
		return config.Scanner{}, err
	}
	shipped, err := config.Load(file.Name())
	if err != nil {
		return config.Scanner{}, err
	}
	trivy := shipped.Scanners[0]
	trivy.Command[0] = t.Bin("trivy")
	if _, err := os.Stat(trivy.Command[0]); err != nil {
		return trivy, fmt.Errorf("run make tools to install Trivy: %w", err)
	}
	return trivy, nil
}
