package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// scratch holds each test's sandbox, and program is the rigger binary under test.
var scratch, program string

func TestMain(m *testing.M) {
	dir, remove, err := process.TempDir("")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	scratch = dir
	code := 1
	if program, err = sandboxtest.Program(context.Background(), dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	remove()
	os.Exit(code)
}

func runChaos(t *testing.T, o options) *report {
	t.Parallel()
	o.program, o.dir = program, filepath.Join(scratch, t.Name())
	o.seed, o.lease, o.timeout, o.progress = 1, 10*time.Second, 12*time.Minute, t.Output()
	result, err := run(t.Context(), o)
	require.NoError(t, err)
	result.print(t.Output())
	return result
}

func TestOneFaultOfEachKind(t *testing.T) {
	result := runChaos(t, options{faults: len(kinds), workers: 3, pooled: 2, users: 6})
	require.Empty(t, result.violations)
	for _, k := range kinds {
		require.Equal(t, 1, result.faults[k.name], k.name)
	}
	require.Positive(t, result.endings["rollout succeeded"])
	require.Positive(t, result.remedies["take-overs"])
	require.Positive(t, result.remedies["objects imported"])
}

func TestJudgeSeesEachWrongInAWS(t *testing.T) {
	running := types.Instance{InstanceType: "t3.micro", State: &types.InstanceState{Name: types.InstanceStateNameRunning}}
	terminated := types.Instance{InstanceType: "t3.micro", State: &types.InstanceState{Name: types.InstanceStateNameTerminated}}
	one := holdings{launched: []types.Instance{running}, live: []string{"i-1"}}
	for _, c := range []struct {
		subject subject
		held    holdings
		stored  []string
		want    map[rule]int
	}{
		{subject{instanceType: "t3.micro"}, one, one.live, map[rule]int{}},
		{subject{instanceType: "t3.small"}, one, one.live, map[rule]int{untrue: 1}},
		{subject{}, holdings{[]types.Instance{terminated, running}, one.live}, one.live, map[rule]int{duplicated: 1}},
		{subject{destroyed: true}, one, one.live, map[rule]int{leaked: 1}},
		{subject{}, one, nil, map[rule]int{lostState: 1}},
		{subject{}, holdings{}, one.live, map[rule]int{lostState: 1}},
	} {
		r := newReport(0)
		r.judge(&c.subject, c.held, c.stored)
		require.Equal(t, c.want, r.broken(), "%+v", c)
	}
}

func TestJudgeSeesEachWrongOnTheForge(t *testing.T) {
	destroyed := []*subject{{id: "id-1", destroyed: true}}
	archived := repository{Description: "[rigger:id-1]", Archived: true}
	require.Empty(t, compareRepositories(destroyed, []repository{archived}))
	for _, c := range []struct {
		repositories []repository
		want         rule
	}{
		{nil, staleRepository},
		{[]repository{{Description: archived.Description}}, staleRepository},
		{[]repository{archived, archived}, extraRepository},
	} {
		wrongs := compareRepositories(destroyed, c.repositories)
		require.Len(t, wrongs, 1)
		require.Equal(t, c.want, wrongs[0].rule)
	}
}
