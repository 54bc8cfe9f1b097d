package indexing

import "slices"

// gramsPerFilter is enough to be selective. More only slow the merge join.
const gramsPerFilter = 6

// The lengths at which the starts and ends of texts and words are indexed. A
// field that has grams needs fewer, as the grams narrow the rest of a pattern.
var (
	edgeLengths          = []int{1, 2, 3, 4, 6, 8, 12, 16}
	wordEdgeLengths      = []int{1, 2, 3, 4, 6, 8}
	edgeLengthsWithGrams = []int{1, 2, 5}
	wordLengthsWithGrams = []int{1, 3}
)

func (f *field) has(match Operator) bool { return slices.Contains(f.Match, match) }

// gramAt returns the shortest start of text that has two characters and three
// bytes: a trigram of ASCII, whose pairs are too common to narrow a search, and
// otherwise a bigram. A doubled character is a gram too, as its single says
// little about it.
func gramAt(text string) (string, bool) {
	pair, whole := firstChars(text, 2)
	if len(pair) == 2 && whole && pair[0] != pair[1] {
		return firstChars(text, 3)
	}
	return pair, whole
}

// edges returns the indexed starts or ends of text, shortest first.
func (f *field) edges(match Operator, text string) []string {
	lengths, cut, mark := edgeLengths, firstChars, markPrefix
	if f.has(Contains) {
		lengths = edgeLengthsWithGrams
	}
	switch {
	case match == Suffix:
		cut, mark = lastChars, markSuffix
	case match == WordPrefix && f.has(Contains):
		lengths, mark = wordLengthsWithGrams, markWordPrefix
	case match == WordPrefix:
		lengths, mark = wordEdgeLengths, markWordPrefix
	}
	tokens := make([]string, 0, len(lengths))
	for _, length := range lengths {
		if edge, whole := cut(text, length); whole {
			tokens = append(tokens, f.token(mark, edge))
		}
	}
	return tokens
}

func (f *field) appendTextTokens(tokens []string, written string) []string {
	p := newPassage(written, f.Fold)
	text := p.text
	tokens = slices.Grow(tokens, 3*len(text))
	for _, match := range f.Match {
		switch match {
		case Contains:
			for at, char := range text {
				tokens = append(tokens, f.token(markGram, string(char)))
				if gram, whole := gramAt(text[at:]); whole {
					tokens = append(tokens, f.token(markGram, gram))
				}
			}
		case Prefix, Suffix:
			tokens = append(tokens, f.edges(match, text)...)
		case WordPrefix:
			for _, run := range p.words(nil) {
				tokens = append(tokens, f.edges(match, run)...)
			}
		case Words:
			for _, word := range p.words(f.analyzer) {
				tokens = append(tokens, f.token(markWord, word))
			}
		case Eq:
			tokens = append(tokens, f.token(markEqual, text))
		}
	}
	return tokens
}

// patternTokens returns tokens that every text which matches the pattern has.
func (f *field) patternTokens(p *pattern) (tokens []string) {
	longestEdge := func(text string) []string {
		edges := f.edges(p.operator, text)
		return append(f.gramTokens(text), edges[len(edges)-1])
	}
	switch p.operator {
	case Contains:
		return f.gramTokens(p.text)
	case Prefix, Suffix:
		return longestEdge(p.text)
	case Eq:
		return []string{f.token(markEqual, p.text)}
	}
	for _, word := range p.words {
		if p.operator == Words {
			tokens = append(tokens, f.token(markWord, word))
		} else {
			tokens = append(tokens, longestEdge(word)...)
		}
	}
	return tokens
}

// gramTokens returns the text's grams, and the characters that they leave out.
func (f *field) gramTokens(text string) (tokens []string) {
	if !f.has(Contains) {
		return nil
	}
	covered := 0
	for at, char := range text {
		if gram, whole := gramAt(text[at:]); whole {
			tokens, covered = append(tokens, f.token(markGram, gram)), at+len(gram)
		} else if at >= covered {
			tokens = append(tokens, f.token(markGram, string(char)))
		}
	}
	return spread(tokens, gramsPerFilter)
}
