package ceheader

import "testing"

func TestDecode(t *testing.T) {
	for header, want := range map[string]string{
		`m 1`: `m 1`, `m%201`: `m 1`, `"m 1"`: `m 1`, `"m%201"`: `m 1`, `"a \"b\" \\ c"`: `a "b" \ c`, `""`: ``,
		`%22m%22`: `"m"`, `100%`: `100%`, `"100%"`: `100%`, `%ff`: `%ff`,
		`"`: `"`, `"open`: `"open`, `"a" "b"`: `"a" "b"`, `"a\"`: `"a\"`,
	} {
		if got := Decode(header); got != want {
			t.Errorf("%s stands for %s, want %s", header, got, want)
		}
	}
}
