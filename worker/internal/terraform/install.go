package terraform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/fs"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"

	"github.com/rigger/rigger/internal/config"
)

const (
	openTofu = "opentofu"
	// hashiCorpKey makes hc-install trust the signing key that it embeds.
	hashiCorpKey    = ""
	downloadTimeout = 5 * time.Minute
)

// findProgram returns the absolute path of the engine. Only Terraform can be installed; it goes under installDir.
func findProgram(ctx context.Context, settings config.Engine, installDir, signingKey string) (string, error) {
	name := settings.Path
	if name == "" && settings.Name == openTofu {
		name = "tofu"
	}
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("finding the engine (install it, or set engine.path): %w", err)
		}
		return filepath.Abs(path)
	}

	dir := filepath.Join(installDir, settings.Version)
	installed := &fs.AnyVersion{Product: &product.Terraform, ExtraPaths: []string{dir}}
	if path, err := installed.Find(ctx); err == nil {
		return path, nil
	}
	if err := install(ctx, settings, dir, signingKey); err != nil {
		return "", fmt.Errorf("installing Terraform %s, as none is on PATH: %w", settings.Version, err)
	}
	return installed.Find(ctx)
}

// install unpacks beside dir and renames, so that no worker ever finds half a program.
func install(ctx context.Context, settings config.Engine, dir, signingKey string) error {
	pinned, err := version.NewVersion(settings.Version)
	if err != nil {
		return fmt.Errorf("reading engine.version: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), "download-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()

	release := &releases.ExactVersion{
		Product: product.Terraform, Version: pinned, InstallDir: staging, Timeout: downloadTimeout,
		ApiBaseURL: strings.TrimSuffix(settings.ReleasesURL, "/"), ArmoredPublicKey: signingKey,
	}
	defer func() { _ = release.Remove(ctx) }()
	_, err = release.Install(ctx)
	if errors.Is(err, os.ErrNotExist) {
		// hc-install 0.10 loses the error of a bad download, and then misses the program that it did not unpack.
		return fmt.Errorf("the download is incomplete or fails its checksum: %w", err)
	}
	if err != nil {
		return err
	}
	// Another worker may have installed it first.
	if err := os.Rename(staging, dir); err != nil && !os.IsExist(err) {
		return err
	}
	return nil
}
