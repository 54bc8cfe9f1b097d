package importer

import (
	"fmt"
	"strings"

	"github.com/scorerank/scorerank/cmd/scorerank/internal/spelling"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/tabular"
)

// maxKeywords is how many different values of a column are remembered.
const maxKeywords = 20_000

// lookalikes finds the first two keywords or ids in a column that are probably one,
// such as GBR and gbr. They match exactly, so they are reported, not merged.
type lookalikes struct {
	byFold map[string]spelling.Example
	note   string
}

func (l *lookalikes) add(keyword spelling.Example) {
	if l.note != "" || keyword.Text == "" {
		return
	}
	folded := strings.TrimSuffix(tabular.Fold(keyword.Text), ".")
	switch first, seen := l.byFold[folded]; {
	case seen && first.Text != keyword.Text:
		l.note = fmt.Sprintf("%.40q on line %d and %.40q on line %d look alike, but count as different values", first.Text, first.Line, keyword.Text, keyword.Line)
	case !seen && len(l.byFold) < maxKeywords:
		l.byFold[strings.Clone(folded)] = spelling.Example{Line: keyword.Line, Text: strings.Clone(keyword.Text)}
	}
}

// noteLookalikes is called once every row has been read.
func (j *sender) noteLookalikes() {
	for i, column := range j.survey.columns {
		if column.keywords.note != "" {
			j.observer.Note(j.survey.names[i] + ": " + column.keywords.note)
		}
	}
}
