package terminal

import (
	"fmt"
	"strconv"
	"strings"
)

// Clock writes a plain number of seconds as 1:21.072 or 26:55:44.
func Clock(seconds string) string {
	unsigned := strings.TrimPrefix(seconds, "-")
	whole, _, _ := strings.Cut(unsigned, ".")
	n, err := strconv.ParseUint(whole, 10, 64)
	if err != nil {
		return seconds
	}
	sign, fraction := seconds[:len(seconds)-len(unsigned)], unsigned[len(whole):]
	if n < 3600 {
		return fmt.Sprintf("%s%d:%02d%s", sign, n/60, n%60, fraction)
	}
	return fmt.Sprintf("%s%d:%02d:%02d%s", sign, n/3600, n/60%60, n%60, fraction)
}

// Scientific gives an exponent to a plain number with too many digits to read.
func Scientific(number string) string {
	const readable = 9
	unsigned := strings.TrimPrefix(number, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if len(whole) <= readable || strings.Contains(number, "e") {
		return number
	}
	digits := strings.TrimSuffix(strings.TrimRight(whole[:1]+"."+whole[1:]+fraction, "0"), ".")
	return fmt.Sprintf("%s%se%d", number[:len(number)-len(unsigned)], digits, len(whole)-1)
}
