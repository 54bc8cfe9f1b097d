//go:build unix

package main

import (
	"bytes"
	"os"
	"text/template"
)

// Each kind of work has its own scale, on which the fastest system fills the width.
var plotTemplate = template.Must(template.New("plot").Parse(
	`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {{.Height}}" font-family="sans-serif" font-size="12">
<title>Events or reads a second, by system. Longer is better.</title>
<rect width="720" height="{{.Height}}" fill="#fff"/>
{{range .Groups}}<text x="10" y="{{.Y}}" font-weight="bold" fill="#111">{{.Work}}, a second</text>
{{range .Bars}}<g transform="translate(165 {{.Y}})"><text x="-8" y="11" text-anchor="end" fill="#444">{{.System}}</text>` +
		`<rect width="{{.Width}}" height="14" fill="{{.Colour}}"/><text x="{{.Width}}" dx="6" y="11" fill="#111">{{.Rate}}</text></g>
{{end}}{{end}}</svg>
`))

type plotGroup struct {
	Work string
	Y    int
	Bars []plotBar
}

type plotBar struct {
	System, Rate, Colour string
	Y, Width             int
}

func writePlot(path string, columns []column) error {
	const fullWidth, line = 485, 18
	var plot struct {
		Height int
		Groups []plotGroup
	}
	for _, work := range works {
		var fastest float64
		for _, c := range columns {
			fastest = max(fastest, c.results[work].Rate)
		}
		group := plotGroup{Work: work, Y: plot.Height + line + 4}
		plot.Height = group.Y + 6
		for _, c := range columns {
			if r, measured := c.results[work]; measured {
				bar := plotBar{System: c.title, Rate: commas(r.Rate), Colour: "#a8b0ba", Y: plot.Height, Width: max(1, int(fullWidth*r.Rate/fastest))}
				if c.title == titles["scorerank"] {
					bar.Colour = "#2563eb"
				}
				group.Bars = append(group.Bars, bar)
				plot.Height += line
			}
		}
		plot.Groups = append(plot.Groups, group)
	}
	plot.Height += line
	var svg bytes.Buffer
	if err := plotTemplate.Execute(&svg, plot); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o644)
}
