package japanese_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/scorerank/scorerank/indexing/japanese"
)

// Kagome weighs a stretch of one of these as one unknown word.
var stretches = []string{"ア", "アヌ", "ー", "ぬ", "一", "𠮷"}

func TestALongStretchIsAnalysedInShortPieces(t *testing.T) {
	analyzer, _ := japanese.New()
	for _, unit := range stretches {
		text := "東京" + strings.Repeat(unit, 500) + "鉄道"
		words := analyzer.Words(text)
		for _, word := range words {
			if utf8.RuneCountInString(word) > 64 {
				t.Fatalf("%s gave a word of %d characters", unit, utf8.RuneCountInString(word))
			}
		}
		if strings.Join(words, "") != text || words[0] != "東京" {
			t.Errorf("%s gave %q", unit, words)
		}
	}
}

func BenchmarkStretch(b *testing.B) {
	analyzer, _ := japanese.New()
	analyzer.Words("猫")
	for _, unit := range append(stretches, strings.Repeat("ヌ", 64)+"の", "吾輩は猫である名前はまだ無い") {
		for _, chars := range []int{8000, 80_000} {
			text := strings.Repeat(unit, chars/utf8.RuneCountInString(unit))
			b.Run(fmt.Sprintf("%.2s/%d", unit, chars), func(b *testing.B) {
				for b.Loop() {
					analyzer.Words(text)
				}
			})
		}
	}
}
