package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// system returns what every program may read.
func system() []string {
	paths := []string{
		// Programs and their libraries.
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/os-release",
		"/etc/mime.types",
		// The names of hosts, ports and users.
		"/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/nsswitch.conf", "/etc/gai.conf", "/etc/services",
		"/etc/protocols", "/etc/passwd", "/etc/group",
		// The roots of TLS. The folders above these hold private keys too.
		"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates",
		"/etc/pki/tls/certs", "/etc/pki/tls/openssl.cnf", "/etc/pki/ca-trust", "/etc/crypto-policies",
		"/var/lib/ca-certificates", os.Getenv("SSL_CERT_FILE"),
		// The time zone.
		"/etc/localtime", "/etc/timezone",
		// What runtimes size themselves by.
		"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/fs/cgroup", "/sys/devices/system/cpu",
		"/sys/kernel/mm/transparent_hugepage",
	}
	return append(paths, filepath.SplitList(os.Getenv("SSL_CERT_DIR"))...)
}

// readable returns all that the rules let a program read, as the files are at this moment.
func (r Rules) readable() []string {
	return without(slices.Concat(system(), r.Read), slices.Concat(private(), r.Hidden))
}

// private returns what is hidden from every program, even from one that may read a folder above.
func private() []string {
	return []string{"/proc", "/run/secrets", "/var/run/secrets", "/usr/local/etc"}
}

// without returns paths that cover all of some, except what is hidden. Landlock can only allow, so a folder with
// something hidden in it gives way to its other entries, and cannot itself be listed.
func without(paths, hidden []string) (kept []string) {
	var places []string
	for _, path := range hidden {
		places = append(places, placeOf(path))
	}
	for _, path := range paths {
		place, err := filepath.EvalSymlinks(path)
		if err == nil && filepath.IsAbs(path) {
			kept = append(kept, around(place, places)...)
		}
	}
	return kept
}

// placeOf follows a path's links as far as it exists, so that a file is hidden even if it is written later.
func placeOf(path string) string {
	place, err := filepath.EvalSymlinks(path)
	parent := filepath.Dir(path)
	if err == nil || parent == path {
		return place
	}
	return filepath.Join(placeOf(parent), filepath.Base(path))
}

func around(path string, hidden []string) (kept []string) {
	if slices.Contains(hidden, path) {
		return nil
	}
	folder := strings.TrimSuffix(path, "/") + "/"
	if !slices.ContainsFunc(hidden, func(place string) bool { return strings.HasPrefix(place, folder) }) {
		return []string{path}
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		// A link needs no rule, and one would allow its target.
		if entry.Type() != fs.ModeSymlink {
			kept = append(kept, around(folder+entry.Name(), hidden)...)
		}
	}
	return kept
}
