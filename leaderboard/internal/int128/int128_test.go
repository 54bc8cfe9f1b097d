package int128_test

import (
	"bytes"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/scorerank/scorerank/leaderboard/internal/int128"
)

// number draws from every magnitude, with room for one addition.
var number = rapid.Custom(func(t *rapid.T) *big.Int {
	n := big.NewInt(rapid.Int64().Draw(t, "high"))
	n.Lsh(n, rapid.UintRange(0, 62).Draw(t, "shift"))
	return n.Add(n, big.NewInt(rapid.Int64().Draw(t, "low")))
})

func TestArithmeticAgreesWithMathBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := number.Draw(t, "x"), number.Draw(t, "y")
		a, okA := int128.Parse(x.String())
		b, okB := int128.Parse(y.String())
		if !okA || !okB || a.String() != x.String() {
			t.Fatalf("parsed as %v and %v", a, b)
		}
		if got, want := a.Add(b).String(), new(big.Int).Add(x, y).String(); got != want {
			t.Fatalf("sum %s, want %s", got, want)
		}
		if got, want := a.Not().String(), new(big.Int).Not(x).String(); got != want {
			t.Fatalf("not %s, want %s", got, want)
		}
		if n, fits := a.Int64(); fits != x.IsInt64() || (fits && int128.From(n) != a) {
			t.Fatalf("narrowed to %d, %v", n, fits)
		}
		orderA, orderB := a.AppendOrdered(nil), b.AppendOrdered(nil)
		if want := x.Cmp(y); a.Compare(b) != want || bytes.Compare(orderA, orderB) != want || (want != 0 && bytes.HasPrefix(orderA, orderB)) {
			t.Fatalf("%x and %x are out of order, or one begins the other", orderA, orderB)
		}
		if read, ok := int128.ReadOrdered(string(orderA) + string(orderB)); !ok || read != a {
			t.Fatalf("%x was read as %v, %v", orderA, read, ok)
		}
		if read, ok := int128.ReadOrdered(string(orderA[:len(orderA)-1])); ok {
			t.Fatalf("%x less its last byte was read as %v", orderA, read)
		}
	})
}

func TestParseRefusesWhatIsNotAnIntegerThatFits(t *testing.T) {
	for _, text := range []string{"", "1.5", "1e3", "0x10", "170141183460469231731687303715884105728"} {
		if n, ok := int128.Parse(text); ok {
			t.Errorf("%q parsed as %v", text, n)
		}
	}
}
