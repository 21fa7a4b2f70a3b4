package main

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// moment is a point in the work on a request, known by the call that is made at it.
type moment struct {
	name  string
	match faultproxy.Matcher
	way   way
	// early stops the call on its way there, not on its way back, where a fault needs time to stand still.
	early bool
}

// way says who makes a call, and to whom.
type way int

const (
	workerToAWS way = iota
	poolToAWS
	poolToAPI
	apiToForge
)

var (
	launch       = moment{name: "launch", match: faultproxy.Action("RunInstances")}
	beforeLaunch = moment{name: "before launch", match: launch.match, early: true}
	group        = moment{name: "create group", match: faultproxy.Action("CreateSecurityGroup")}
	groupRules   = moment{
		name: "group rules", match: faultproxy.Action("AuthorizeSecurityGroupEgress", "RevokeSecurityGroupEgress"),
	}
	stopping    = moment{name: "stop", match: faultproxy.Action("StopInstances")}
	resizing    = moment{name: "resize", match: faultproxy.Action("ModifyInstanceAttribute", "StartInstances")}
	terminating = moment{name: "terminate", match: faultproxy.Action("TerminateInstances")}
	deleteGroup = moment{name: "delete group", match: faultproxy.Action("DeleteSecurityGroup")}
	searching   = moment{name: "search by tag", match: faultproxy.Action("GetResources")}
	anyAWSCall  = moment{name: "any AWS call", match: faultproxy.Any}

	newRepository = moment{
		name: "create repository", match: faultproxy.Route(http.MethodPost, "/api/v1/orgs/*/repos"), way: apiToForge,
	}
	pushing = moment{
		name: "push", match: faultproxy.Route(http.MethodPost, "/*/*/git-receive-pack"), way: apiToForge,
	}
	archiving = moment{
		name: "archive", match: faultproxy.Route(http.MethodPatch, "/api/v1/repos/*/*"), way: apiToForge,
	}
	anyForgeCall = moment{name: "any forge call", match: faultproxy.Any, way: apiToForge}

	anyVaultCall = moment{name: "any Vault call", match: faultproxy.Any}

	// The launch is listed most, because a mistake there costs most.
	awsMoments = []moment{
		launch, launch, launch, launch, beforeLaunch, group, groupRules,
		stopping, resizing, terminating, deleteGroup, searching, anyAWSCall,
	}
	forgeMoments = []moment{newRepository, newRepository, pushing, archiving, anyForgeCall}

	// The API is struck while a pool's worker is changing something.
	applyMoments = inPool(launch, launch, beforeLaunch, group, groupRules, stopping, resizing, terminating, deleteGroup)
	// Each of these writes, so the worker cannot know what a lost reply leaves behind.
	callMoments = callsTo(
		"SaveState", "SaveState", "Claim", "Judge", "BeginApply", "Intend", "Complete", "Append", "Renew", "Finish",
	)
)

func inPool(moments ...moment) []moment {
	for i := range moments {
		moments[i].way = poolToAWS
	}
	return moments
}

// callsTo returns the moments after and before each of some calls of a pool's worker.
func callsTo(names ...string) (moments []moment) {
	for _, name := range names {
		match := faultproxy.Route(http.MethodPost, work.Path+name)
		moments = append(moments,
			moment{name: "call " + name, match: match, way: poolToAPI},
			moment{name: "before call " + name, match: match, way: poolToAPI, early: true})
	}
	return moments
}

// proxiesOn returns the proxies on a way, each with the worker whose own it is.
func (c *cluster) proxiesOn(way way) map[*faultproxy.Proxy]*node {
	if way == apiToForge {
		return map[*faultproxy.Proxy]*node{c.forge: nil}
	}
	proxies := map[*faultproxy.Proxy]*node{}
	for _, n := range c.workerNodes {
		switch {
		case way != workerToAWS && n.api == nil:
		case way == poolToAPI:
			proxies[n.api] = n
		default:
			proxies[n.aws] = n
		}
	}
	return proxies
}

// ambushPatience is how long a fault waits for its moment before it draws another.
const ambushPatience = 20 * time.Second

// catch is a call that a fault was applied to.
type catch struct {
	call faultproxy.Call
	// worker made the call, unless it was to the forge.
	worker *node
	// release lifts the fault, and lets a held call go on.
	release func()
}

// ambush applies a fault to the next call that marks a moment, and to as many as repeats of its kind from the same
// worker. It returns nil if no such call comes.
func (c *cluster) ambush(ctx context.Context, at moment, fault faultproxy.Fault, repeats int) *catch {
	var (
		first    atomic.Pointer[catch]
		rules    = map[*node]*faultproxy.Rule{}
		arrived  = make(chan struct{})
		announce = sync.OnceFunc(func() { close(arrived) })
	)
	for proxy, worker := range c.proxiesOn(at.way) {
		rules[worker] = proxy.Inject(func(call faultproxy.Call) bool {
			if !at.match(call) {
				return false
			}
			first.CompareAndSwap(nil, &catch{call: call, worker: worker})
			announce()
			return first.Load().worker == worker
		}, fault, 1+repeats)
	}
	release := func() {
		for _, rule := range rules {
			rule.Remove()
		}
	}
	select {
	case <-arrived:
	case <-ctx.Done():
	case <-time.After(ambushPatience):
	}
	if caught := first.Load(); caught != nil {
		select {
		case <-rules[caught.worker].Hit():
			return &catch{call: caught.call, worker: caught.worker, release: release}
		case <-ctx.Done():
		}
	}
	release()
	return nil
}

// hold stops the next call that marks a moment until it is released.
func (c *cluster) hold(ctx context.Context, at moment) *catch {
	if at.early {
		return c.ambush(ctx, at, faultproxy.HoldRequest(), 0)
	}
	return c.ambush(ctx, at, faultproxy.HoldReply(), 0)
}
