package main

import (
	"context"
	"fmt"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/cloudstore"
	"github.com/scorerank/scorerank/store/embedded"
	"github.com/scorerank/scorerank/store/postgres"
)

// place says where a store is: in a folder, in PostgreSQL or in Datastore.
type place struct {
	data, postgres, project, database string
	cacheBytes                        int64
}

func (p place) check() error {
	named := 0
	for _, flag := range []string{p.data, p.postgres, p.project} {
		if flag != "" {
			named++
		}
	}
	switch {
	case named > 1:
		return api.Errorf(errUsage, "give only one of --data, --postgres and --project")
	case p.database != "" && p.project == "":
		return api.Errorf(errUsage, "--database needs --project")
	}
	return nil
}

func (p place) open(ctx context.Context) (store.Driver, error) {
	switch {
	case p.project != "":
		// The client keeps this context to refresh its credentials, also during a drain.
		return cloudstore.Open(context.WithoutCancel(ctx), cloudstore.Options{Project: p.project, Database: p.database})
	case p.postgres != "":
		return postgres.Open(ctx, postgres.Options{URL: p.postgres})
	}
	return embedded.Open(p.data, embedded.Options{CacheBytes: p.cacheBytes})
}

// flags names the place on a command line. It leaves out a URL, which may hold a password.
func (p place) flags() string {
	switch {
	case p.database != "":
		return fmt.Sprintf("--project %s --database %s", p.project, p.database)
	case p.project != "":
		return "--project " + p.project
	case p.postgres != "":
		return "--postgres URL"
	}
	return "--data " + p.data
}
