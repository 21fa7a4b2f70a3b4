package resource

import (
	"regexp"
	"slices"
	"strings"
)

const (
	addressName = `[\pL_][\pL\pN_-]*`
	addressKey  = `\[(?:0|[1-9]\d{0,8}|"(?:[^"\\\pC]|\\.)*")\]`
	addressPath = `^(?:module\.` + addressName + `(?:` + addressKey + `)?\.)*`
	addressLeaf = `(` + addressName + `)\.` + addressName + `(?:` + addressKey + `)?$`

	maxAddress = 1000 // Limit: bytes of an object's address.
)

var (
	objectAddress = regexp.MustCompile(addressPath + addressLeaf)
	actionAddress = regexp.MustCompile(addressPath + `action\.` + addressLeaf)
	addressStep   = regexp.MustCompile(`(` + addressName + `)(` + addressKey + `)?`)
)

// ParseAddress reads the address of a managed object, or of a block of them, as Terraform spells it.
func ParseAddress(field, typed string) (string, error) {
	address := strings.Trim(typed, "\ufeff \t\r\n")
	if len(address) > maxAddress {
		return "", Invalid(field, "An address has %d bytes; the limit is %d.", len(address), maxAddress)
	}
	objectType := TypeAt(address)
	if objectType != "" && objectType != "module" {
		return address, nil
	}
	refusal := Invalid(field, "%.120q is not the address of a managed object.", address)
	if strings.Contains(address, "[") {
		return "", refusal.WithHint(`A key is a number or has double quotes. In a shell, write 'TYPE.NAME["KEY"]'.`)
	}
	return "", refusal.WithHint("Write it as TYPE.NAME, or as module.NAME.TYPE.NAME.")
}

// TypeAt returns the type of the objects at an address, or "" if it is none.
func TypeAt(address string) string {
	found := objectAddress.FindStringSubmatch(address)
	if found == nil {
		return ""
	}
	return found[1]
}

// IsActionAddress reports whether a text is the address of a Terraform action.
func IsActionAddress(address string) bool { return actionAddress.MatchString(address) }

// Names reports whether an address that someone gave names the object at another. A block or a module without a key
// stands for all its instances.
func Names(given, address string) bool {
	return slices.EqualFunc(addressStep.FindAllStringSubmatch(given, -1), addressStep.FindAllStringSubmatch(address, -1),
		func(asked, actual []string) bool {
			return asked[1] == actual[1] && (asked[2] == "" || asked[2] == actual[2])
		})
}
