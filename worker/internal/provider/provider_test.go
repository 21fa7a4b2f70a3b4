package provider

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"
)

const getSchema = "/tfplugin5.Provider/GetSchema"

func script(t *testing.T, path, body string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func TestAMirrorListsWhatRunsOnThisMachine(t *testing.T) {
	const source = "registry.terraform.io/hashicorp/aws"
	mirror := t.TempDir()
	program := script(t, filepath.Join(mirror, source, "6.46.0", Platform, "terraform-provider-aws_v6.46.0"), "")
	archive := source + "/terraform-provider-aws_7.0.0-beta1_" + Platform + ".zip"
	for _, name := range []string{
		archive, source + "/6.50.0/plan9_mips/terraform-provider-aws", source + "/latest/" + Platform + "/terraform-provider-aws",
		source + "/6.51.0/" + Platform + "/LICENSE", source + "/terraform-provider-aws_6.52.0_plan9_mips.zip",
		source + "/99999999999999999999999.0.0/" + Platform + "/terraform-provider-aws",
	} {
		script(t, filepath.Join(mirror, name), "")
	}
	releases, err := ReadMirror(mirror)
	require.NoError(t, err)
	require.Equal(t, Releases{source: {
		"6.46.0": {Path: source + "/6.46.0/" + Platform, Program: program}, "7.0.0-beta1": {Path: archive},
	}}, releases)
}

func encoded(number protowire.Number, content string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), content))
}

func TestTrimDropsOnlyUnusedTypes(t *testing.T) {
	entry := func(number protowire.Number, name string) string {
		return encoded(number, encoded(2, "schema")+encoded(1, name))
	}
	kept := encoded(1, "provider") + entry(2, "aws_instance") + entry(3, "aws_ami") + entry(7, "arn_parse") + encoded(99, "future")
	trimmed, err := Schema{getSchema: []byte(entry(2, "aws_vpc") + kept + entry(8, "aws_kms_secrets"))}.trim([]string{"aws_instance", "aws_ami"})
	require.NoError(t, err)
	require.Equal(t, Schema{getSchema: []byte(kept)}, trimmed)

	for _, unusable := range []string{kept[:len(kept)-1], encoded(4, "a diagnostic")} {
		_, err := Schema{getSchema: []byte(unusable)}.trim(nil)
		require.Error(t, err)
	}
}

func TestCachedComputesOnceAndHealsDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "entry")
	var computed atomic.Int32
	compute := func() (int32, error) { return computed.Add(1), nil }
	var callers errgroup.Group
	for range 20 {
		callers.Go(func() error {
			_, err := cached(t.Context(), path, compute)
			return err
		})
	}
	require.NoError(t, callers.Wait())
	require.EqualValues(t, 1, computed.Load())

	require.NoError(t, os.Truncate(path, 33))
	value, err := cached(t.Context(), path, compute)
	require.NoError(t, err)
	require.EqualValues(t, 2, value)
}

func TestDigestFollowsTheProgram(t *testing.T) {
	cache, program := NewCache(t.TempDir()), filepath.Join(t.TempDir(), "provider")
	first, err := cache.digest(t.Context(), script(t, program, "one"))
	require.NoError(t, err)
	second, err := cache.digest(t.Context(), script(t, program, "another"))
	require.NoError(t, err)
	require.NotEqual(t, first, second)
}

func TestProviderThatCannotBeServedIsStopped(t *testing.T) {
	for _, body := range []string{"exit 1", "echo '1|4|unix|socket|grpc|'; exec sleep 600"} {
		dir := t.TempDir()
		_, err := Start(t.Context(), Launch{Program: script(t, filepath.Join(dir, "provider"), body), Dir: dir, SocketDir: dir, Log: os.DevNull}, nil)
		require.ErrorContains(t, err, "does not offer plugin protocol 5 or 6")
	}
}
