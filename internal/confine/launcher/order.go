// Package launcher is the half of package confine that runs in the child, while its packages are initialized.
// Go initializes them by name, as their imports allow. So each import here can delay every start: path/filepath alone
// would put hundreds of packages ahead of this one.
package launcher

// Variable carries an Order to the launcher, as JSON. The confined program does not get it.
const Variable = "RIGGER_CONFINE"

// The versions of Landlock that brought something which the launcher uses.
const (
	ABIFiles    = 1
	ABIRename   = 2
	ABITruncate = 3
	ABIDevices  = 5
	ABIScopes   = 6
	ABISockets  = 9
)

// Order is what the launcher is to do.
type Order struct {
	Program string
	// Read and Write are all that the program may reach, besides a few harmless devices.
	Read, Write []string
	// Mark, unless 0, is a number by which the program and its descendants can be found.
	Mark uint64
	// ABI is the version of Landlock to use, or 0 for none.
	ABI int
}
