// Package spelling reads numbers and times as people and spreadsheets write
// them. Some texts, such as 1,234 and 01/02/2024, mean different things in
// different styles. A [Poll] finds out from a whole column which style is in use.
package spelling

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Style is a convention for writing numbers or dates. Its text is what a user
// passes to choose it.
type Style string

// MayBeValue is a quick test that spares most ids and names from being tried as
// numbers and times.
func MayBeValue(text string) bool {
	const (
		longest       = 80
		monthsAndDays = " JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC MON TUE WED THU FRI SAT SUN"
	)
	if len(text) > longest || !strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(text)
	return !unicode.IsLetter(first) || len(text) > 3 && strings.Contains(monthsAndDays, " "+strings.ToUpper(text[:3]))
}

// Example is a cell that says something about a column's style.
type Example struct {
	Line int
	Text string
}

// Poll gathers what the cells of a column say about its style, in constant memory.
type Poll struct {
	styles []Style
	// read returns what a text means in a style, or "" if it is not valid there.
	read func(text string, style Style) string
	// against holds the first cell that is valid, but not in this style.
	against map[Style]Example
	// between holds the first cell that two styles read differently.
	between map[[2]Style]Example
}

// NumberPoll returns a poll between [Point] and [Comma].
func NumberPoll() *Poll {
	return newPoll([]Style{Point, Comma}, func(text string, mark Style) string {
		number, _ := TryNumber(text, mark)
		return string(number)
	})
}

// DatePoll returns a poll among [DayFirst], [MonthFirst] and [YearFirst].
func DatePoll() *Poll {
	return newPoll([]Style{DayFirst, MonthFirst, YearFirst}, func(text string, order Style) string {
		// Dots are the custom only where the day comes first.
		if !unorderedDate.MatchString(text) || order != DayFirst && dottedDate.MatchString(text) {
			return ""
		}
		when, err := Calendar{Dates: order, Zone: time.UTC}.Time(text)
		if err != nil {
			return ""
		}
		return when.Format(time.DateOnly)
	})
}

func newPoll(styles []Style, read func(string, Style) string) *Poll {
	return &Poll{styles: styles, read: read, against: map[Style]Example{}, between: map[[2]Style]Example{}}
}

// Add counts a cell. One that is valid in no style says nothing.
func (p *Poll) Add(cell Example) {
	readings := make([]string, 0, 3)
	for _, style := range p.styles {
		readings = append(readings, p.read(cell.Text, style))
	}
	if slices.Max(readings) == "" {
		return
	}
	for i, style := range p.styles {
		if readings[i] == "" {
			keepFirst(p.against, style, cell)
			continue
		}
		for j, earlier := range p.styles[:i] {
			if readings[j] != "" && readings[j] != readings[i] {
				keepFirst(p.between, [2]Style{earlier, style}, cell)
			}
		}
	}
}

func keepFirst[Key comparable](examples map[Key]Example, key Key, cell Example) {
	if _, taken := examples[key]; !taken {
		examples[key] = cell
	}
}

// Verdict is the result of a poll.
type Verdict struct {
	// Styles are those in which every cell is valid.
	Styles []Style
	// Doubt is a cell that those styles read differently. Its Line is 0 if there is none.
	Doubt Example
	// Clash holds cells that share no style, if Styles is empty.
	Clash []Example
}

// Verdict returns what the cells so far say.
func (p *Poll) Verdict() Verdict {
	var verdict Verdict
	for _, style := range p.styles {
		if example, ruledOut := p.against[style]; ruledOut {
			verdict.Clash = append(verdict.Clash, example)
			continue
		}
		for _, earlier := range verdict.Styles {
			if example, differ := p.between[[2]Style{earlier, style}]; differ {
				verdict.Doubt = example
			}
		}
		verdict.Styles = append(verdict.Styles, style)
	}
	slices.SortFunc(verdict.Clash, func(a, b Example) int { return a.Line - b.Line })
	verdict.Clash = slices.Compact(verdict.Clash)
	return verdict
}
