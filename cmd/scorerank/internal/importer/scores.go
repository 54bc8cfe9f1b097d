package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/spelling"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/tabular"
	"github.com/scorerank/scorerank/events"
)

// scoreColumns makes score events.
type scoreColumns struct {
	board                                   string
	config                                  api.BoardConfig
	player, score, tiebreak, name, metadata column
	attributes                              map[string]column
	playerPrefix                            string
	round                                   bool
	skips                                   skips
}

func (j *job) findScoreColumns(config api.BoardConfig) (*scoreColumns, error) {
	s := &scoreColumns{board: j.Board, config: config, attributes: map[string]column{}, playerPrefix: j.PlayerPrefix, round: j.Round}
	var missing error
	find := func(name string) column {
		found, err := j.survey.find(name)
		missing = cmp.Or(missing, err)
		return found
	}
	s.player, s.score, s.tiebreak = find(j.Columns.Player), find(j.Columns.Score), find(j.Columns.Tiebreak)
	s.name, s.metadata = find(j.Columns.Name), find(j.Columns.Metadata)
	j.id, j.time = find(j.Columns.ID), find(j.Columns.Time)
	for _, name := range j.Columns.Attributes {
		s.attributes[attributeName(config, name)] = find(name)
	}
	if missing != nil {
		return nil, missing
	}
	numbers := []column{s.score, s.tiebreak}
	return s, cmp.Or(
		j.settleMark(&s.score, numbers, config.Decimals >= 3),
		j.settleMark(&s.tiebreak, numbers, false),
		j.settleDates(&j.time))
}

func (s *scoreColumns) data(row tabular.Row) (_ events.Data, err error) {
	score := events.Score{Board: s.board}
	if err := s.skips.fault(s.score.cell(row)); err != nil {
		return nil, err
	}
	if score.Player, err = s.player.identifier(row); err != nil {
		return nil, err
	}
	if score.Score, err = s.score.number(row); err != nil {
		return nil, err
	}
	s.player.survey.keywords.add(spelling.Example{Line: row.Line, Text: score.Player})
	score.Player = s.playerPrefix + score.Player
	if s.round {
		score.Score = round(score.Score, s.config.Decimals)
	}
	if score.Name, err = s.name.text(row); err != nil {
		return nil, err
	}
	if !s.tiebreak.isEmpty(row) {
		if score.Tiebreak, err = s.tiebreak.number(row); err != nil {
			return nil, err
		}
	}
	if !s.metadata.isEmpty(row) {
		score.Metadata = metadata(s.metadata.cell(row))
	}
	for name, attribute := range s.attributes {
		value, err := attribute.keyword(row)
		if err != nil {
			return nil, err
		}
		if value == "" {
			continue
		}
		if score.Attributes == nil {
			score.Attributes = map[string]string{}
		}
		score.Attributes[name] = value
	}
	return score, nil
}

// metadata keeps a CSV cell that holds JSON as JSON, which is how export writes it.
func metadata(cell tabular.Cell) json.RawMessage {
	if cell.Kind != tabular.String && json.Valid([]byte(cell.Text)) {
		return json.RawMessage(cell.Text)
	}
	return jsonString(cell.Text)
}

func (s *scoreColumns) foresee(data events.Data) error {
	score := data.(events.Score)
	if _, err := score.Score.Scaled(s.config.Decimals); err != nil {
		return s.score.fault(err)
	}
	if s.config.Min != "" && compare(score.Score, s.config.Min) < 0 {
		return s.score.fault(fmt.Errorf("%s is under the board's min of %s", score.Score, s.config.Min))
	}
	if s.config.Max != "" && compare(score.Score, s.config.Max) > 0 {
		return s.score.fault(fmt.Errorf("%s is over the board's max of %s", score.Score, s.config.Max))
	}
	_, err := cmp.Or(score.Tiebreak, "0").Scaled(0)
	return s.tiebreak.fault(err)
}

// compare takes numbers that have been parsed before.
func compare(a, b events.Number) int {
	x, _ := new(big.Rat).SetString(string(a))
	y, _ := new(big.Rat).SetString(string(b))
	return x.Cmp(y)
}
