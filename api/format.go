package api

// Format says how a board's scores are written for people. Whoever may read its
// tables may read this too, unlike its config.
type Format struct {
	Decimals int `json:"decimals" doc:"Pad each score to this many decimals."`
}
