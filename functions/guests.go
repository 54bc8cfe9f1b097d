package functions

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/functions/internal/admission"
	"github.com/scorerank/scorerank/functions/internal/sharing"
	"github.com/scorerank/scorerank/leaderboard"
)

// accessLife is how long a change of a board's access through another instance may go unnoticed.
const accessLife = time.Second

var errAnotherPlayer = newProblem(http.StatusForbidden, "a token may ask only about its own player: player must be the token's sub")

// opening says on what terms a route admits a caller who lacks its key. All that are set must hold.
type opening uint8

const (
	// onOpenBoard needs the board in the path to be open to the caller. Needing readTables implies it.
	onOpenBoard opening = 1 << iota
	// forPlayers needs a player's token.
	forPlayers
	// aboutSelf needs the token of the player whom the query's player names.
	aboutSelf
	// aboutSelfUnlessPublic is aboutSelf, except on a board that anyone may read. It goes with onOpenBoard.
	aboutSelfUnlessPublic
	// byHandler leaves boards to the handler, which must ask mayRead of each.
	byHandler
)

func (rt *route) opening() opening {
	if rt.needs == readTables && strings.Contains(rt.path, "{board}") {
		return rt.opens | onOpenBoard
	}
	return rt.opens
}

func (o opening) needsToken() bool { return o&(forPlayers|aboutSelf) != 0 }

func (o opening) description() string {
	switch {
	case o == 0:
		return ""
	case o&aboutSelf != 0:
		return " A player's token may ask about its own player, on boards that are open to players."
	case o&aboutSelfUnlessPublic != 0:
		return " A player's token may ask about its own player, on boards that are open to players. On a public board, anyone may ask."
	case o&forPlayers != 0:
		return " A player's token will do on boards that are open to players."
	}
	return " A player's token, or nothing, will do where a board's access or --public-read allows it."
}

// admitGuest lets in a caller who lacks the route's key, if the route is open to them.
func (c *call) admitGuest() error {
	switch terms := c.route.opening(); {
	case terms == 0, terms.needsToken() && c.player == nil:
		return c.refusal()
	case terms&aboutSelf != 0 && c.r.URL.Query().Get("player") != c.player.ID:
		return errAnotherPlayer
	case terms&onOpenBoard != 0:
		board, err := c.readableBoard(c.r.PathValue("board"))
		if err != nil {
			return err
		}
		c.board, c.public = board, !terms.needsToken() && c.server.gate.opensTo(board, false)
		if terms&aboutSelfUnlessPublic != 0 && !c.public && c.r.URL.Query().Get("player") != c.player.ID {
			return errAnotherPlayer
		}
	}
	return nil
}

// notePublic lets a shared cache keep a keyed caller's answer if --public-read covers it.
func (c *call) notePublic() {
	if c.server.gate.publicRead && c.route.cached && c.route.opening() == onOpenBoard {
		board, _ := c.server.boards.get(c, c.r.PathValue("board")) // The read meets the same failure.
		c.public = board != nil && c.server.gate.opensTo(board, false)
	}
}

// opensTo says whether a board's tables are open to callers without a key.
func (g *gate) opensTo(board *api.Board, hasToken bool) bool {
	if access := board.Config.Access; access != nil {
		return access.Read == api.AccessPublic || access.Read == api.AccessPlayer && hasToken
	}
	return g.publicRead
}

// mayRead says whether the caller may see a board's tables.
func (c *call) mayRead(board *api.Board) bool {
	return c.granted&readTables != 0 || c.server.gate.opensTo(board, c.player != nil)
}

// checkRead refuses a board that is closed to the caller, and in the same words
// one that is nil, unless the caller could read a board that says nothing of access.
func (c *call) checkRead(board *api.Board) error {
	if board == nil {
		board = &api.Board{}
	}
	if !c.mayRead(board) {
		return c.refusal()
	}
	return nil
}

func (c *call) readableBoard(name string) (*api.Board, error) {
	board, err := c.server.boards.get(c, name)
	if err != nil && !isAbsent(err) {
		return nil, err
	}
	if refusal := c.checkRead(board); refusal != nil {
		return nil, refusal
	}
	return board, err
}

// checkBoard is checkRead by name, and costs a caller with a key nothing.
func (c *call) checkBoard(name string) (err error) {
	if c.granted&readTables == 0 {
		_, err = c.readableBoard(name)
	}
	return err
}

func isAbsent(err error) bool {
	return errors.Is(err, api.ErrNotFound) || errors.Is(err, api.ErrInvalid)
}

// recentBoards keeps boards' configs for a moment, so that admitting a guest seldom costs a read.
type recentBoards struct {
	service *leaderboard.Service
	cache   *sharing.Cache[*api.Board]
}

func newRecentBoards(service *leaderboard.Service) recentBoards {
	const room = 8 << 20
	return recentBoards{service, sharing.New[*api.Board](accessLife, room)}
}

func (r recentBoards) get(c *call, name string) (*api.Board, error) {
	// Keys read for themselves, or they would wait for a guest's turn.
	key := strconv.FormatInt(c.server.versions.configs.Load(), 10) + strconv.FormatBool(c.caller.Guest()) + name
	reading, found := r.cache.Join(c.ctx(), key)
	if found {
		return reading.Value, nil
	}
	defer reading.End()
	if c.caller.Guest() && c.turn == (admission.Share{}) {
		turn, err := c.server.room.guestReads.Take(c.ctx(), c.caller, 1, c.server.patience.budget)
		if err != nil {
			return nil, errBusy("callers without a key")
		}
		defer turn.Release()
	}
	board, err := r.service.Board(c.ctx(), name)
	if err != nil {
		return nil, err
	}
	kept := &api.Board{Name: name, Template: board.Template, Config: api.BoardConfig{Access: board.Config.Access}}
	reading.Share(kept, len(name))
	return kept, nil
}
