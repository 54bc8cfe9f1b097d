package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/scorerank/scorerank/store/postgres/postgrestest"
)

// The scripts here start one server each, with the commands that [runScripts] describes.
func TestScriptsOnPostgreSQL(t *testing.T) {
	for _, name := range []string{"import", "import-values", "apply", "nobody"} {
		database := postgrestest.Schema(t)
		serve := func(ts *testscript.TestScript, _ bool, flags []string) {
			url, stop, err := testMode{}.launch(ts.MkAbs("."), append(flags, "--postgres", database)...)
			ts.Check(err)
			ts.Defer(stop)
			ts.Setenv("SCORERANK_URL", url)
		}
		testscript.Run(t, testscript.Params{
			Files: []string{filepath.Join("testdata", "script", "both", name+".txtar")},
			Cmds:  map[string]func(*testscript.TestScript, bool, []string){"serve": serve, "status": scriptStatus},
		})
	}
}
