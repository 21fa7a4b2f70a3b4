package worker

import (
	"context"
	"log/slog"

	"github.com/rigger/rigger/internal/confine"
	"github.com/rigger/rigger/internal/probe"
)

const hintLandlock = "Run workers on a Linux with Landlock's ABI 9 or later, and let the container's seccomp profile " +
	"allow its calls. Until then, trust every published module with the worker's accounts."

// CheckConfinement warns unless this machine confines runs fully.
func CheckConfinement(context.Context) (string, error) { return judgeConfinement(confine.Status()) }

func judgeConfinement(extent confine.Extent) (string, error) {
	if extent.Level != confine.Full {
		return "", &probe.Warning{Message: extent.String(), Hint: hintLandlock}
	}
	return "runs are confined to their own folders", nil
}

// announceConfinement logs how far runs are confined, and returns what is lacking, if anything.
func announceConfinement(log *slog.Logger, extent confine.Extent) (lacking string) {
	if extent.Level == confine.Full {
		log.Info("runs are confined", "landlock_abi", extent.ABI)
		return ""
	}
	log.Warn("runs are not fully confined", "landlock_abi", extent.ABI, "detail", extent.String())
	return extent.String()
}
