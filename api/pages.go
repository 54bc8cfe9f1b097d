package api

// Limits on a [PagesQuery] and its answer.
const (
	MaxTables = 200
	// MaxPagesBytes is the size of all the entries, each counted as 256 bytes and its metadata.
	MaxPagesBytes = 4 << 20
)

// PagesQuery asks how the same friends stand in many tables.
type PagesQuery struct {
	Players []string `json:"players" minItems:"1" maxItems:"1000"`
	Tables  []Table  `json:"tables" minItems:"1" maxItems:"200"`
	Limit   int      `json:"limit,omitempty" minimum:"1" maximum:"1000" doc:"The most entries on each page. By default, all the players who are ranked."`
}

// Pages holds the friends page of each table, in the order asked, all exact for one moment.
type Pages struct {
	Pages []EntryPage `json:"pages"`
}

// StandingsQuery asks for a page of a player's standings.
type StandingsQuery struct {
	Player string
	// Board is a name, or a template's "prefix.*". If empty, every board is listed.
	Board string
	// Period is as in [Table], and leaves out the boards that do not have it. If empty, every period is listed.
	Period string
	Cursor string
	Limit  int
}
