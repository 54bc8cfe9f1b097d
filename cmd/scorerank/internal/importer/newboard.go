package importer

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// planBoard fits the config of a missing board to the file.
func (j *job) planBoard(scores *scoreColumns) {
	config := &scores.config
	if config.Order == "" && scores.score.survey.durations {
		config.Order = "asc"
		j.observer.Note("the scores are durations, so the shortest ranks first; --order desc turns that round")
	}
	config.Order = cmp.Or(config.Order, "desc")
	if scores.tiebreak.present() {
		config.Tiebreak = cmp.Or(config.Tiebreak, config.Order)
	}
	j.boardToCreate, j.newBoard = config, true
}

// createBoard creates the planned board, if there is one still to create.
func (j *job) createBoard(ctx context.Context) error {
	config := j.boardToCreate
	if config == nil {
		return nil
	}
	verb := "would create"
	if !j.DryRun {
		if _, err := j.server.PutBoard(ctx, j.Board, *config); err != nil {
			return fmt.Errorf("creating board %q: %w", j.Board, err)
		}
		verb = "created"
	}
	j.boardToCreate = nil
	settings := fmt.Sprintf("operator %s, order %s, decimals %d", config.Operator, config.Order, config.Decimals)
	if config.Tiebreak != "" {
		settings += ", tiebreak " + config.Tiebreak
	}
	if len(config.Segments) > 0 {
		settings += ", segments " + strings.Join(config.Segments, " ")
	}
	j.observer.Note(fmt.Sprintf("%s board %q with %s", verb, j.Board, settings))
	return nil
}
