package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/scorerank/scorerank/store/backup"
	"github.com/scorerank/scorerank/store/embedded"
)

type restoreCmd struct {
	File     string `arg:"" help:"A file that backup wrote, or - for standard input."`
	Data     string `placeholder:"DIR" help:"The data folder to make, new or empty. By default, scorerank-data."`
	Postgres string `placeholder:"URL" help:"Restore into this PostgreSQL database."`
	Project  string `env:"-" placeholder:"ID" help:"Restore into Datastore in this project."`
	Database string `env:"-" placeholder:"ID" help:"A Datastore-mode database other than the default one."`
	Stopped  bool   `env:"-" help:"Servers have started on the database, but stored nothing, and all are stopped."`
}

func (restoreCmd) Help() string {
	return `The store must be empty. If the restore is interrupted, run it again to finish; no server starts on half of one.

Examples:

	scorerank restore monday.backup --data restored && scorerank serve --data restored
	scorerank restore monday.backup --postgres postgres://scorerank@db.internal/scorerank`
}

func (c *restoreCmd) Run(ctx context.Context) error {
	into := place{data: c.Data, postgres: c.Postgres, project: c.Project, database: c.Database}
	if err := into.check(); err != nil {
		return err
	}
	if into == (place{}) {
		into.data = defaultData
	}
	input, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer input.Close()
	file, err := backup.Open(ctx, input)
	if err != nil {
		return fmt.Errorf("reading %s: %w", c.File, err)
	}
	defer file.Close()
	switch err := c.restore(ctx, file, into); {
	case errors.Is(err, backup.ErrUnused):
		return fmt.Errorf("restoring %s: %w; stop every server on it, and add --stopped", c.File, err)
	case err != nil:
		return fmt.Errorf("restoring %s: %w", c.File, err)
	}
	note("Restored. Start it with: scorerank serve %s", into.flags())
	return nil
}

func (c *restoreCmd) restore(ctx context.Context, file *backup.File, into place) error {
	bar := newProgress("records")
	defer bar.clear()
	options := backup.Options{ReplaceUnused: c.Stopped, Progress: bar.set}
	if into.data != "" {
		return embedded.RestoreFile(ctx, file, into.data, options)
	}
	driver, err := into.open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(file.Restore(ctx, driver, options), driver.Close())
}
