package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/process"
)

const apiProcesses = 2

// cluster is the installation under test.
type cluster struct {
	servers *sandbox.Sandbox
	// apiNodes share the proxy before the forge, and workerNodes the one before Vault.
	apiNodes, workerNodes []*node
	forge, vault          *faultproxy.Proxy
	// clients holds an administrator's client for each API process.
	clients []*client.Client

	// pool has the pooled workers, which reach the API processes through balancer.
	pool     sandbox.Pool
	balancer *httptest.Server

	proxies     []*faultproxy.Proxy
	supervisors sync.WaitGroup
	dismiss     context.CancelFunc
}

// node is a machine whose process is started again whenever it ends.
type node struct {
	start func(context.Context) (*process.Process, error)
	// address is where an API process listens.
	address string
	// aws and api are a worker's own proxies, so that a call tells which worker made it. Only a pooled one has api.
	aws, api *faultproxy.Proxy

	mu sync.Mutex
	// up is nil while the process is starting, or in the hands of a fault.
	up *process.Process
}

func startCluster(ctx context.Context, o options, r *report) (_ *cluster, err error) {
	program, err := filepath.Abs(o.program)
	if err != nil {
		return nil, err
	}
	c := &cluster{}
	c.servers, err = sandbox.Start(ctx, sandbox.Options{
		Dir: o.dir, Executable: program, ServicesOnly: true,
		Configure: func(_ *sandbox.Sandbox, settings *config.Config) {
			settings.Worker.Lease = o.lease
			// With slots to spare, one worker would take most of the runs.
			settings.Worker.Concurrency = (o.users+o.workers-1)/o.workers + 1
		},
	})
	if err != nil {
		return nil, err
	}
	ctx, c.dismiss = context.WithCancel(ctx)
	if err := c.populate(ctx, o, r); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *cluster) populate(ctx context.Context, o options, r *report) (err error) {
	if err := c.addAPIs(o); err != nil {
		return err
	}
	if err := c.launch(ctx, c.apiNodes, r); err != nil {
		return err
	}
	if o.pooled > 0 {
		c.pool, err = c.servers.CreatePool(ctx, c.servers.Config, "chaos", c.servers.Config.Defaults.Account)
		if err != nil {
			return err
		}
	}
	if err := c.addWorkers(o); err != nil {
		return err
	}
	return c.launch(ctx, c.workerNodes, r)
}

func (c *cluster) launch(ctx context.Context, nodes []*node, r *report) error {
	for _, n := range nodes {
		first, err := n.start(ctx)
		if err != nil {
			return err
		}
		c.supervisors.Go(func() { n.supervise(ctx, first, r) })
	}
	return nil
}

func (c *cluster) addWorkers(o options) (err error) {
	c.vault, err = c.proxy(c.servers.VaultAddr)
	if err != nil {
		return err
	}
	for i := range o.workers {
		n := &node{}
		n.aws, err = c.proxy(c.servers.AWSEndpoint)
		if err != nil {
			return err
		}
		if i < o.pooled {
			n.api, err = c.proxy(c.balancer.URL)
			if err != nil {
				return err
			}
		}
		n.start = func(ctx context.Context) (*process.Process, error) {
			return c.startWorker(ctx, func(settings *config.Config) {
				settings.AWS.Endpoint, settings.AWS.HTTPProxy, settings.Vault.Address = n.aws.URL, n.aws.URL, c.vault.URL
				settings.Engine.DataDir += fmt.Sprint("-", i)
				if n.api != nil {
					c.pool.Enrol(settings)
					settings.Worker.APIURL = n.api.URL
				}
			})
		}
		c.workerNodes = append(c.workerNodes, n)
	}
	return nil
}

func (c *cluster) addAPIs(o options) (err error) {
	c.forge, err = c.proxy(c.servers.GitURL)
	if err != nil {
		return err
	}
	// The forge's webhooks go to the first.
	address := c.servers.Config.API.Listen
	for range apiProcesses {
		listen := address
		start := func(ctx context.Context) (*process.Process, error) {
			return c.servers.StartAPI(ctx, func(settings *config.Config) {
				settings.API.Listen, settings.Forge.URL = listen, c.forge.URL
			})
		}
		c.apiNodes = append(c.apiNodes, &node{address: listen, start: start})
		admin := client.New("http://"+listen, c.servers.Tokens["admin"])
		admin.Patience, admin.StreamPatience = o.timeout, o.timeout
		c.clients = append(c.clients, admin)
		address, err = sandbox.FreeAddress()
		if err != nil {
			return err
		}
	}
	c.balancer = startBalancer(c.apiNodes)
	return nil
}

func (c *cluster) proxy(target string) (*faultproxy.Proxy, error) {
	p, err := faultproxy.Start(target)
	if err == nil {
		c.proxies = append(c.proxies, p)
	}
	return p, err
}

func (c *cluster) startWorker(ctx context.Context, adjust func(*config.Config)) (*process.Process, error) {
	worker, err := c.servers.StartWorker(adjust)
	if err != nil {
		return nil, err
	}
	return worker, worker.Await(ctx, func(context.Context) error {
		log, err := os.ReadFile(worker.Log)
		if err == nil && !bytes.Contains(log, []byte("the worker is ready")) {
			err = errors.New("it has not joined the queue")
		}
		return err
	})
}

func (c *cluster) close() {
	c.dismiss()
	c.supervisors.Wait()
	c.servers.Close()
	for _, p := range c.proxies {
		p.Close()
	}
	if c.balancer != nil {
		c.balancer.Close()
	}
}

// supervise does what systemd or Kubernetes would. A process may fail to start during an outage, but one that was
// ready must never end by itself.
func (n *node) supervise(ctx context.Context, p *process.Process, r *report) {
	for {
		n.handBack(p)
		select {
		case <-ctx.Done():
			return
		case <-p.Done():
		}
		if n.seize() != nil {
			r.violate(crashed, "%v", p.Err())
		}
		var err error
		for p, err = n.start(ctx); err != nil; p, err = n.start(ctx) {
			if periodic.Sleep(ctx, time.Second) != nil {
				return
			}
		}
	}
}

// seize gives the process to one fault. It returns nil if the process is down, or another fault has it.
func (n *node) seize() *process.Process {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.up
	n.up = nil
	return p
}

func (n *node) handBack(p *process.Process) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.up = p
}

// pid returns the id of the process, or 0 if it cannot be seized.
func (n *node) pid() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.up == nil {
		return 0
	}
	return n.up.PID()
}
