package functions

import (
	"net/http"

	"github.com/scorerank/scorerank/functions/internal/console"
)

// Console returns the web console and the embeddable table, for [Options.Console].
func Console() http.Handler { return console.Handler() }
