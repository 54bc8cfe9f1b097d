package indexing

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// softBreak stands in folded text for what parts two words but may go untyped:
// an apostrophe, a middle dot, or a space beside Chinese, Japanese or Korean.
const softBreak = '\''

// typedAs has the letters that Unicode does not take apart, and the forms of a
// letter that keyboards do not agree on.
var typedAs = map[rune]string{
	'ı': "i", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'æ': "ae", 'œ': "oe", 'ħ': "h", 'ŧ': "t", 'ŋ': "n",
	'ə': "e", 'ɛ': "e", 'ɔ': "o", 'ɓ': "b", 'ɗ': "d", 'ƙ': "k", 'ĸ': "k", 'ƒ': "f",
	'ى': "ي", 'ی': "ي", 'ک': "ك", 'ة': "ه", 'ٱ': "ا", 'ـ': "",
}

// fold reduces normalised text to what people type of it. It drops accents and
// invisible characters, and leaves one space or soft break between words.
func fold(text string) string {
	// NFKC has made a space and a mark of the acute accent that is typed for an apostrophe.
	text = norm.NFD.String(strings.ReplaceAll(text, " \u0301", "'"))
	folded := make([]byte, 0, len(text))
	var last, gap rune
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector):
		case unicode.IsSpace(r):
			gap = ' '
		case unicode.IsControl(r):
		case strings.ContainsRune("'`‘’ʼʻʹ′·・", r):
			if gap == 0 {
				gap = softBreak
			}
		case unicode.IsMark(r):
			if changesLetter(last, r) {
				folded, gap = utf8.AppendRune(folded, r), 0
			}
		default:
			if gap != 0 && last != 0 {
				if unspaced(last) || unspaced(r) {
					gap = softBreak
				}
				folded = append(folded, byte(gap))
			}
			folded, last, gap = appendTyped(folded, r), r, 0
		}
	}
	return norm.NFC.String(string(folded))
}

func appendTyped(folded []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		return append(folded, byte(r))
	}
	if typed, known := typedAs[r]; known {
		return append(folded, typed...)
	}
	if unicode.Is(unicode.Pd, r) {
		return append(folded, '-')
	}
	return utf8.AppendRune(folded, r)
}

// changesLetter says whether people type a mark after a letter, which is zero at the start.
func changesLetter(letter, mark rune) bool {
	switch mark {
	case '\u3099', '\u309a': // ガ and パ
		return unicode.In(letter, unicode.Hiragana, unicode.Katakana)
	case '\u0306': // й and ў
		return letter == 'и' || letter == 'у'
	case '\u0308': // ї
		return letter == 'і'
	}
	// What is left are the vowels and tones of scripts such as Devanagari and Thai.
	optional := unicode.In(mark, unicode.Inherited, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Cyrillic)
	return !optional && (letter == 0 || !unicode.In(letter, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Common))
}

func unspaced(r rune) bool {
	return r == 'ー' || r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// joinWords takes the soft breaks out of folded text.
func joinWords(folded string) string { return strings.ReplaceAll(folded, string(softBreak), "") }

// inHiragana is the last step of folding. It comes after words are found, since
// an analyzer tells them by their script.
func inHiragana(text string) string {
	return strings.Map(func(r rune) rune {
		if 'ァ' <= r && r <= 'ヶ' || r == 'ヽ' || r == 'ヾ' {
			return r - ('ァ' - 'ぁ')
		}
		return r
	}, text)
}
