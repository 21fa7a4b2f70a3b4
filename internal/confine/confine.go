// Package confine runs a program that can read only the system's programs and the paths that it is given, and write
// only where it is told. Whatever that program starts is held likewise. It cannot inspect or signal other processes, or
// connect to their unix sockets. The network stays open to it.
//
// Go cannot run code between fork and exec. So the child begins as a copy of this program, which confines itself with
// Landlock while its packages are initialized, and then becomes the program that was asked for.
package confine

import (
	"context"
	"encoding/json"
	"maps"
	"os/exec"

	"github.com/rigger/rigger/internal/confine/launcher"
)

// Rules say what a program may reach besides the system's programs. A path stands for all that is beneath it, and one
// that does not exist is ignored. Paths are absolute, and their links are followed at each start: so name none that a
// confined program could replace.
type Rules struct {
	// Read may be read and run. It must hold the program, unless that is the system's.
	Read []string
	// Write has the folders that may also be changed.
	Write []string
	// Hidden is left out of Read and of the system's folders, except for what those name further beneath it.
	Hidden []string
	// Group, if set, is one that the program and its descendants cannot leave.
	Group Group
}

// Command is exec.CommandContext for a confined program, whose whole environment is env. Do not replace its Env.
func (r Rules) Command(ctx context.Context, env map[string]string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, Launcher(program), args...)
	for name, value := range r.Environment(env, program) {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Environment returns env with what has the Launcher confine a program. The two serve a library that makes its own
// commands.
func (r Rules) Environment(env map[string]string, program string) map[string]string {
	order := launcher.Order{Program: program, Read: r.readable(), Write: r.Write, Mark: r.Group.mark(), ABI: kernelABI()}
	encoded, _ := json.Marshal(order) // It holds only text and numbers.
	whole := map[string]string{}
	maps.Copy(whole, env)
	whole[launcher.Variable] = string(encoded)
	return whole
}
