//go:build !unix

package postgrestest

import (
	"fmt"
	"syscall"
)

func unprivileged() *syscall.SysProcAttr { return nil }

func handOver(string) error { return fmt.Errorf("%w, on a Unix system", errMissing) }
