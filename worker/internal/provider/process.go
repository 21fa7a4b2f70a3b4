package provider

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

const (
	// protocol is the version of the plugin protocol whose messages this package can trim.
	protocol = 5
	// magicCookie tells a provider that it was started as a plugin. It is public, and no secret.
	magicCookie  = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
	startTimeout = 2 * time.Minute
)

// Launch says how to start a provider.
type Launch struct {
	Program string
	// Dir is Terraform's working directory, against which the provider resolves paths.
	Dir string
	// SocketDir must be closed to other users: whoever connects acts with the provider's credentials.
	SocketDir string
	// Env is the whole environment.
	Env map[string]string
	// Log is an existing file or pipe that receives the provider's log.
	Log string
	// Permit, if set, is asked before each call is relayed. A call that it refuses never reaches the provider.
	Permit func() bool
}

// Process is a running provider. On Linux it dies with the process that started it.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	conn   *grpc.ClientConn
	proxy  *grpc.Server
	// backSocket is the provider's own, and frontSocket that of the pass-through.
	backSocket, frontSocket string
}

// Start runs a provider that presents the given schema. The context bounds only the start.
func Start(ctx context.Context, launch Launch, schema Schema) (*Process, error) {
	p, err := spawn(ctx, launch)
	if err != nil {
		return nil, err
	}
	p.frontSocket = filepath.Join(launch.SocketDir, "proxy"+strconv.Itoa(p.cmd.Process.Pid))
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", p.frontSocket)
	if err != nil {
		p.Stop()
		return nil, fmt.Errorf("listening for Terraform: %w", err)
	}
	p.proxy = newProxy(p.conn, schema, launch.Permit)
	go func() { _ = p.proxy.Serve(listener) }()
	return p, nil
}

// spawn starts the program and connects to it.
func spawn(ctx context.Context, launch Launch) (*Process, error) {
	log, err := os.OpenFile(launch.Log, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, fmt.Errorf("opening the provider's log: %w", err)
	}
	defer func() { _ = log.Close() }()

	// The provider outlives the command that first needs it, and must outlast an interrupt for Terraform to stop well.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), launch.Program)
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = launch.Dir, log, childAttributes()
	cmd.Env = []string{
		"TF_PLUGIN_MAGIC_COOKIE=" + magicCookie,
		"PLUGIN_PROTOCOL_VERSIONS=" + strconv.Itoa(protocol),
		"PLUGIN_UNIX_SOCKET_DIR=" + launch.SocketDir,
	}
	for name, value := range launch.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, fmt.Errorf("starting the provider: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the provider: %w", err)
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	greeting := make(chan string, 1)
	go func() {
		defer close(p.exited)
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		greeting <- line
		_, _ = io.Copy(io.Discard, stdout)
		_ = cmd.Wait()
	}()

	select {
	case line := <-greeting:
		err = p.connect(line)
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(startTimeout):
		err = errors.New("it did not answer")
	}
	if err != nil {
		p.Stop()
		return nil, fmt.Errorf("starting the provider: %w", err)
	}
	return p, nil
}

// connect follows go-plugin's handshake: CORE-VERSION|PROTOCOL-VERSION|NETWORK|ADDRESS|TRANSPORT|CERTIFICATE.
func (p *Process) connect(greeting string) (err error) {
	fields := strings.Split(strings.TrimSpace(greeting), "|")
	if len(fields) < 5 || fields[0] != "1" || fields[1] != strconv.Itoa(protocol) || fields[2] != "unix" || fields[4] != "grpc" {
		return fmt.Errorf("it does not offer plugin protocol %d on a socket: it said %.100q", protocol, greeting)
	}
	p.backSocket = fields[3]
	p.conn, err = grpc.NewClient("unix:"+p.backSocket,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{}), grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	return err
}

// ReattachConfig tells Terraform where the provider is. Test keeps Terraform from stopping it after each command.
func (p *Process) ReattachConfig() tfexec.ReattachConfig {
	return tfexec.ReattachConfig{
		Protocol: "grpc", ProtocolVersion: protocol, Pid: p.cmd.Process.Pid, Test: true,
		Addr: tfexec.ReattachConfigAddr{Network: "unix", String: p.frontSocket},
	}
}

// Exited reports whether the provider has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Stop kills the provider, which holds nothing worth saving, and waits for its end.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill()
	if p.proxy != nil {
		p.proxy.Stop()
	}
	if p.conn != nil {
		_ = p.conn.Close()
		_ = os.Remove(p.backSocket)
	}
	<-p.exited
}
