//go:build unix

package postgrestest

import (
	"os"
	"syscall"
)

// PostgreSQL refuses to run as root, so root runs it as nobody.
const nobody = 65534

// unprivileged also keeps the process out of reach of the terminal's Ctrl-C.
func unprivileged() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}

func handOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}
