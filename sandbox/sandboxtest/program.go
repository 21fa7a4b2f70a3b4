package sandboxtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Program returns the rigger binary to test: $RIGGER_PROGRAM, which make sets so that it is linked once, or else one
// that it builds into dir.
func Program(ctx context.Context, dir string) (string, error) {
	if built := os.Getenv("RIGGER_PROGRAM"); built != "" {
		return built, nil
	}
	program := filepath.Join(dir, "rigger")
	if out, err := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program,
		"github.com/rigger/rigger").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building rigger: %w\n%s", err, out)
	}
	return program, nil
}
