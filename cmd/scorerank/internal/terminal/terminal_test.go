package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

const unruly = "\x1b[2J\a\r\n\x7f\u009b\u202e é👩‍🔬"

func TestSafeSpellsOutControlCodes(t *testing.T) {
	if got, want := Safe(unruly+"\x9b"), `\x1b[2J\a\r\n\x7f\u009b\u202e é👩‍🔬`+"\uFFFD"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONHasNoControlCodesAndKeepsItsValue(t *testing.T) {
	var written strings.Builder
	if err := WriteJSON(&written, unruly, ""); err != nil {
		t.Fatal(err)
	}
	var back string
	if err := json.Unmarshal([]byte(written.String()), &back); err != nil || back != unruly {
		t.Errorf("read back %q, %v", back, err)
	}
	if strings.ContainsFunc(strings.TrimSuffix(written.String(), "\n"), isActive) {
		t.Errorf("wrote %q", written.String())
	}
}

func TestTableAlignsByWidthOnScreen(t *testing.T) {
	table := NewTable("NAME", "UNUSED", ">SCORE")
	table.Add("東京都", "", "5")
	table.Add("Zoe\u0308", "", "-120")
	table.Add("👩‍🔬\t", "", "33")
	var got strings.Builder
	if err := table.Print(&got, ""); err != nil {
		t.Fatal(err)
	}
	if want := "NAME    SCORE\n東京都      5\nZoe\u0308      -120\n👩‍🔬\\t       33\n"; got.String() != want {
		t.Errorf("got\n%swant\n%s", got.String(), want)
	}
}

func TestShorten(t *testing.T) {
	for text, want := range map[string]string{"abcde": "abcde", "abcdef": "abcd…", "a東京都": "a東…"} {
		if got := Shorten(text, 5); got != want {
			t.Errorf("Shorten(%q) = %q, want %q", text, got, want)
		}
	}
}
