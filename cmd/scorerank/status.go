package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

type statusCmd struct{ readerFlags }

func (statusCmd) Help() string {
	return `The counts are those of the instance that answers, since it started.

Example:

	scorerank status --json`
}

func (c *statusCmd) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	status, err := server.Status(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(status)
	}
	fields := [][2]string{
		{"version", status.Version}, {"mode", status.Mode}, {"role", status.Role}, {"started", moment(status.Started)},
		{"lag", fmt.Sprintf("%.3f s", status.LagSeconds)}, {"queued events", whole(status.QueueDepth)},
		{"pending maintenance", whole(status.PendingMaintenance)}, {"dead letters", whole(status.DeadLetters)},
		{"conflicts", whole(status.Conflicts)},
	}
	for _, migration := range status.Migrations {
		fields = append(fields, [2]string{"migrating " + migration.Name, whole(migration.Records) + " records so far"})
	}
	for _, outcome := range slices.Sorted(maps.Keys(status.Events)) {
		fields = append(fields, [2]string{"events " + string(outcome), whole(status.Events[outcome])})
	}
	return printFields(fields)
}
