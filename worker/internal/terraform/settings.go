package terraform

import (
	"context"
	"crypto/rand"
	"os"

	"github.com/rigger/rigger/internal/blueprint"
)

// Secret is a provider's argument that must reach no plan, state or log.
type Secret string

// providerSettings asks for the settings of each provider configuration that the module has.
func (w *Workspace) providerSettings(ctx context.Context) (blueprint.Settings, error) {
	settings := blueprint.Settings{}
	for name := range w.module.Providers {
		for _, key := range w.module.Configurations(name) {
			if w.options.Others == nil {
				return nil, nil
			}
			arguments, err := w.options.Others(ctx, key)
			if err == nil {
				err = w.fileSecrets(arguments)
			}
			settings[key] = arguments
			if err != nil {
				return nil, err
			}
		}
	}
	return settings, nil
}

// fileSecrets moves each Secret into a file beside the module, since a saved plan holds a copy of the module's own.
func (w *Workspace) fileSecrets(arguments map[string]any) (err error) {
	for name, value := range arguments {
		switch value := value.(type) {
		case Secret:
			path := w.dir.path("secret-" + rand.Text())
			w.transcript.hide(string(value))
			arguments[name], err = blueprint.SecretFile(path), os.WriteFile(path, []byte(value), 0o600)
		case map[string]any:
			err = w.fileSecrets(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
