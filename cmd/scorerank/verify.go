package main

import (
	"context"
	"fmt"
	"os"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
)

type verifyCmd struct {
	readerFlags
	Repair bool `help:"Mend what disagrees, and then recount."`
}

func (verifyCmd) Help() string {
	return `It is safe while events flow. The exit status is 0 only if everything agrees at the end, and 3 if not.

Examples:

	scorerank verify
	scorerank verify --repair`
}

func (c *verifyCmd) Run(ctx context.Context) error {
	server, err := c.connectPatiently(ctx, client.Options{})
	if err != nil {
		return err
	}
	found, err := recount(ctx, server, c.Repair)
	if err != nil {
		return err
	}
	remaining := found
	if c.Repair && len(found.Faults) > 0 {
		if remaining, err = recount(ctx, server, false); err != nil {
			return err
		}
	}
	if err := c.print(found); err != nil || len(remaining.Faults) == 0 {
		return err
	}
	if c.Repair {
		return api.Errorf(errFaults, `%s left after the repair; "scorerank verify" lists them`, quantity(len(remaining.Faults), "fault"))
	}
	return api.Errorf(errFaults, `%s found; "scorerank verify --repair" mends what it can`, quantity(len(found.Faults), "fault"))
}

func recount(ctx context.Context, server *client.Client, repair bool) (api.Verification, error) {
	total := api.Verification{Faults: []api.Finding{}}
	bar := newProgress("records")
	defer bar.clear()
	for part, err := range server.Verify(ctx, repair) {
		if err != nil {
			return total, err
		}
		total.Checked += part.Checked
		total.Faults = append(total.Faults, part.Faults...)
		bar.set(total.Checked, 0)
	}
	return total, nil
}

func (c *verifyCmd) print(found api.Verification) error {
	if c.JSON {
		return printJSON(found)
	}
	table := terminal.NewTable("WHERE", "PROBLEM", "REPAIRED")
	for _, fault := range found.Faults {
		table.Add(fault.Where, fault.Problem, yesIf(fault.Repaired))
	}
	return table.Print(os.Stdout, fmt.Sprintf("Checked %s: everything agrees.", quantity(found.Checked, "record")))
}
