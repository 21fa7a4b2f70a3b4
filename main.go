// Command rigger is Rigger's API, its worker, its sandbox and its command line, in one program.
package main

import (
	"os"

	"github.com/rigger/rigger/cmd/cli"
	"github.com/rigger/rigger/cmd/daemon"
)

// version is set when the program is built.
var version = "dev"

func main() {
	os.Exit(cli.Main(version, daemon.Commands()...))
}
