package certificate_test

import (
	"bytes"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/api/internal/certificate"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestARenewalIsTakenUpOnceItIsWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		authority, log := sandboxtest.NewAuthority(t), new(bytes.Buffer)
		files := authority.Issue(t.TempDir(), "old.example.com")
		follower, err := certificate.Follow(files, slog.New(slog.NewTextHandler(log, nil)))
		require.NoError(t, err)
		served := func() string {
			time.Sleep(time.Second)
			current, err := follower.Current(nil)
			require.NoError(t, err)
			return current.Leaf.DNSNames[0]
		}

		renewed := authority.Issue(t.TempDir(), "new.example.com")
		require.NoError(t, os.Rename(renewed.CertFile, files.CertFile))
		require.Equal(t, "old.example.com", served())
		require.Equal(t, "old.example.com", served())
		require.Equal(t, 1, strings.Count(log.String(), "does not match"))

		require.NoError(t, os.Remove(files.KeyFile))
		require.Equal(t, "old.example.com", served())

		require.NoError(t, os.Rename(renewed.KeyFile, files.KeyFile))
		require.Equal(t, "new.example.com", served())
	})
}

func TestDoctorJudgesTheFiles(t *testing.T) {
	authority, now := sandboxtest.NewAuthority(t), time.Now()
	files := authority.Issue(t.TempDir(), "rigger.example.com", "127.0.0.1")
	text, err := os.ReadFile(files.CertFile)
	require.NoError(t, err)
	asOnWindows := "\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n")
	require.NoError(t, os.WriteFile(files.CertFile, []byte(asOnWindows), 0o600))

	found, err := certificate.Check(files, now)
	require.NoError(t, err)
	require.Contains(t, found, "rigger.example.com, 127.0.0.1")

	_, err = certificate.Check(files, now.Add(23*time.Hour))
	require.ErrorAs(t, err, new(*probe.Warning))
	for _, at := range []time.Time{now.Add(25 * time.Hour), now.Add(-2 * time.Hour)} {
		_, err = certificate.Check(files, at)
		require.ErrorContains(t, err, "valid only from")
	}

	for message, broken := range map[string]config.TLS{
		"names no host":            authority.Issue(t.TempDir()),
		"may have been switched":   {CertFile: files.KeyFile, KeyFile: files.CertFile},
		"reading api.tls.key_file": {CertFile: files.CertFile, KeyFile: files.KeyFile + ".absent"},
	} {
		_, err = certificate.Check(broken, now)
		require.ErrorContains(t, err, message)
	}
}
