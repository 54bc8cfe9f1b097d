package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/backup"
)

// A server's own variables, such as SCORERANK_DATA, must not turn a backup away from --url.
type backupCmd struct {
	File string `arg:"" help:"The file to write, or - for standard output."`
	remoteFlags

	Data     string `group:"Without a server" env:"-" placeholder:"DIR" help:"Read this data folder, which no server has open."`
	Postgres string `group:"Without a server" env:"-" placeholder:"URL" help:"Read this PostgreSQL database."`
	Project  string `group:"Without a server" env:"-" placeholder:"ID" help:"Read Datastore in this project."`
	Database string `group:"Without a server" env:"-" placeholder:"ID" help:"A Datastore-mode database other than the default one."`
	Stopped  bool   `group:"Without a server" env:"-" help:"Every server is stopped, so the copy needs no snapshot and may take over an hour."`
}

func (backupCmd) Help() string {
	return `Servers go on running, and the copy is exact for one moment. It restores into any store.

Examples:

	scorerank backup monday.backup
	scorerank backup monday.backup --project my-game`
}

func (c *backupCmd) Run(ctx context.Context) error {
	from := place{data: c.Data, postgres: c.Postgres, project: c.Project, database: c.Database}
	if err := from.check(); err != nil {
		return err
	}
	if c.Stopped && from == (place{}) {
		return api.Errorf(errUsage, "--stopped needs --data, --postgres or --project")
	}
	if c.File == "-" && terminal.Is(os.Stdout) {
		return api.Errorf(errUsage, "a backup is not text; name a file, or redirect standard output")
	}
	if err := writeWhole(c.File, func(file *os.File) error { return c.write(ctx, from, file) }); err != nil {
		return err
	}
	note("The backup is complete.")
	return nil
}

func (c *backupCmd) write(ctx context.Context, from place, w io.Writer) error {
	if from == (place{}) {
		server, err := c.connect()
		if err != nil {
			return err
		}
		return server.Backup(ctx, w)
	}
	if from.data != "" { // Opening would make a store of any folder.
		if _, err := os.Stat(filepath.Join(from.data, "LOCK")); err != nil {
			return fmt.Errorf("%s is not a data folder: %w", from.data, err)
		}
	}
	from.cacheBytes = 16 << 20 // Each record is read once.
	driver, err := from.open(ctx)
	if err != nil {
		return err
	}
	write := writeBackup
	if c.Stopped {
		write = backup.WriteStopped
	}
	return errors.Join(write(ctx, driver, w), driver.Close())
}

// writeBackup names the way round a store that is too large for one snapshot.
func writeBackup(ctx context.Context, driver store.Driver, w io.Writer) error {
	err := backup.Write(ctx, driver, w)
	if errors.Is(err, backup.ErrTooLong) {
		return api.Errorf(api.ErrConflict, `%v; stop every server, or clone the database, and run "scorerank backup FILE --project ID --stopped"`, err)
	}
	return err
}
