package spelling

import "testing"

func TestDurationsWithUnits(t *testing.T) {
	// An empty reading means that the text must be refused.
	for text, want := range map[string]string{
		"26h 55' 44''": "96944", "26H 35M 25S": "95725", "PT27H0M29S": "97229", "26h55′44″": "96944", "26h 55’ 44’’": "96944",
		"P1DT2H": "93600", "PT81.072S": "81.072", "PT1,5S": "1.5", "1m21.072s": "81.072", `1'21"072`: "81.072", "1m 21s 72ms": "81.072",
		"2 hours, 5 min": "7500", "1d 1s": "86401", "45 sec": "45", "5 min": "300", "3h": "10800", "１ｈ\u00a0２ｍ": "3720",
		"5M": "", "100m": "", "6'": "", `12"`: "", "3D": "", "1.5h": "", "5s 1h": "", "+ 12''": "", "P": "", "PT": "", "P1M": "", "h": "", "72ms": "",
	} {
		for _, mark := range []Style{Point, Comma} {
			if got, err := Number(text, mark); string(got) != want || (err == nil) != (want != "") {
				t.Errorf("Number(%q, %s) = %q, %v; want %q", text, mark, got, err, want)
			}
		}
	}
}
