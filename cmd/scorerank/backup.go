package main

import (
	"context"
	"fmt"
	"os"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
	"github.com/scorerank/scorerank/store/embedded"
)

type backupCmd struct {
	File string `arg:"" help:"The file to write, or - for standard output."`
	remoteFlags
}

func (backupCmd) Help() string {
	return `The server goes on running, and the copy is exact for one moment. In the cloud, use Datastore's own backups.

Example:

	scorerank backup monday.backup`
}

func (c *backupCmd) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	if c.File == "-" && terminal.Is(os.Stdout) {
		return api.Errorf(errUsage, "a backup is not text; name a file, or redirect standard output")
	}
	if err := writeWhole(c.File, func(file *os.File) error { return server.Backup(ctx, file) }); err != nil {
		return err
	}
	note("The backup is complete.")
	return nil
}

type restoreCmd struct {
	File string `arg:"" help:"A file that backup wrote, or - for standard input."`
	Data string `default:"scorerank-data" placeholder:"DIR" help:"The data folder to make. It must be new or empty."`
}

func (restoreCmd) Help() string {
	return `Example:

	scorerank restore monday.backup --data restored && scorerank serve --data restored`
}

func (c *restoreCmd) Run() error {
	file, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := embedded.Restore(file, c.Data); err != nil {
		return fmt.Errorf("restoring %s: %w", c.File, err)
	}
	note("Restored. Start it with: scorerank serve --data %s", c.Data)
	return nil
}
