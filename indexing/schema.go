package indexing

import "encoding/json"

// Limits on a schema.
const (
	maxFields = 64
	maxSorts  = 8
	maxFlags  = 32
	// maxComposites is per schema, and maxCompositeFields per composite.
	maxComposites      = 16
	maxCompositeFields = 8
	// maxValues keeps the combinations of a field's values to 128 a document.
	maxValues = 8
	maxSteps  = 32
	maxShards = 256
	// DefaultMaxTokens applies where a schema leaves MaxTokens out.
	DefaultMaxTokens = 512
	// maxIndexEntries bounds a schema's MaxTokens times its sorts, so that one
	// transaction holds any document in two generations of the index.
	maxIndexEntries = 4900
)

// Schema declares how documents can be searched. Fields that it leaves out are
// stored and returned all the same.
type Schema struct {
	Fields     map[string]Field     `json:"fields,omitempty"`
	Sorts      []string             `json:"sorts,omitempty" doc:"Fields to sort by. A leading - means descending."`
	Composites [][]string           `json:"composites,omitempty" doc:"Sets of fields that are often filtered together with eq."`
	Flags      map[string]Condition `json:"flags,omitempty" doc:"Named conditions, computed when a document is written."`
	Kind       string               `json:"kind,omitempty" doc:"The Datastore kind whose Eventarc events feed the collection."`
	Shards     int                  `json:"shards,omitempty" doc:"Write lanes, 1 by default."`
	MaxTokens  int                  `json:"max_tokens,omitempty" doc:"A document with more tokens gets coarser ones. 512 by default."`
	History    string               `json:"history,omitempty" doc:"How long receipts are kept, such as 90d. Events then need a time, and older ones are rejected. By default, for good."`
}

// Field declares one field of a document.
type Field struct {
	Type     Type              `json:"type" doc:"text, keyword, number, time or boolean."`
	Match    []Operator        `json:"match,omitempty" doc:"For text: any of contains, prefix, suffix, word_prefix, words and eq."`
	Analyzer string            `json:"analyzer,omitempty" doc:"For words: japanese, the default, or plain."`
	Values   []string          `json:"values,omitempty" doc:"For a keyword: its usual values, over which in and ne are one token."`
	Steps    []json.RawMessage `json:"steps,omitempty" doc:"For a number or a time: the usual bounds of ranges, rising."`
	Fold     bool              `json:"fold,omitempty" doc:"For text: match as player names do, without regard to accents, apostrophes, invisible characters or the kind of kana."`
}

// Condition holds filters that must all match, such as {"year.lt": 1950}.
type Condition map[string]json.RawMessage

// Type is the type of a field.
type Type string

// The types.
const (
	// Text is compared after NFKC normalisation and case folding.
	Text Type = "text"
	// Keyword is a string or a list of strings, compared exactly.
	Keyword Type = "keyword"
	// Number is an exact decimal.
	Number Type = "number"
	// Time is an RFC 3339 time, or a date, which means its midnight in UTC.
	Time    Type = "time"
	Boolean Type = "boolean"
)

// Operator is the part of a filter's name after the field's: title.contains.
type Operator string

// The operators. The first six are the matches that a text field can declare.
const (
	Contains   Operator = "contains"
	Prefix     Operator = "prefix"
	Suffix     Operator = "suffix"
	WordPrefix Operator = "word_prefix"
	Words      Operator = "words"
	Eq         Operator = "eq"
	Ne         Operator = "ne"
	In         Operator = "in"
	Lt         Operator = "lt"
	Lte        Operator = "lte"
	Gt         Operator = "gt"
	Gte        Operator = "gte"
)

var operatorsOf = map[Type][]Operator{
	Text:    {Contains, Prefix, Suffix, WordPrefix, Words, Eq},
	Keyword: {Eq, Ne, In},
	Boolean: {Eq, Ne, In},
	Number:  {Eq, Ne, In, Lt, Lte, Gt, Gte},
	Time:    {Eq, Ne, In, Lt, Lte, Gt, Gte},
}

// Analyzer finds the words of a language that is written without spaces. It is
// used by many goroutines, and must always give the same answer.
type Analyzer interface {
	// Words splits a normalised run of letters and digits.
	Words(run string) []string
}

// Analyzers holds what makes each analyzer, by name. One is made only when a
// schema needs it. A field that declares words and names no analyzer gets the
// one called "japanese", if it is here.
type Analyzers = map[string]func() (Analyzer, error)
