package letters

import (
	"encoding/hex"

	"github.com/scorerank/scorerank/pipeline/internal/message"
	"github.com/scorerank/scorerank/store"
)

// ownerToken finds a player's letters. With no player, it finds those whose
// owner is unknown.
func ownerToken(s *store.Store, player string) string {
	return hex.EncodeToString([]byte(s.Hash("letter owner", player)))
}

// Forget is one step of erasing a player's letters: first those known to be the
// player's, then those of unknown owner that mention the id.
func (ls *Letters) Forget(tx *store.Tx, player, from string) (next string, err error) {
	const ownLetters = "own" // Any other position is a letter's id.
	if from == "" || from == ownLetters {
		rows, err := tx.Match(letterKind, []string{ownerToken(ls.store, player)}, store.Range{}, lettersPerRead)
		for _, row := range rows {
			tx.Delete(letterKey(row.Name))
		}
		if err != nil || len(rows) == lettersPerRead {
			return ownLetters, err
		}
		from = ""
	}
	rows, err := tx.Match(letterKind, []string{ownerToken(ls.store, "")}, store.Range{}.After(from), lettersPerRead)
	if err != nil || len(rows) == 0 {
		return "", err
	}
	for _, row := range rows {
		l, err := decodeLetter(row.Value)
		if err != nil {
			return "", err
		}
		if message.Mentions(l.message(), l.Type == "", player) {
			tx.Delete(letterKey(row.Name))
		}
	}
	if len(rows) < lettersPerRead {
		return "", nil
	}
	return rows[len(rows)-1].Name, nil
}
