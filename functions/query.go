package functions

import (
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/scorerank/scorerank/api"
)

// parseQuery refuses what would otherwise be ignored without a word: a
// parameter that is misspelt, repeated or badly escaped.
func (c *call) parseQuery() (err error) {
	if c.r.URL.RawQuery == "" {
		return nil
	}
	if c.query, err = url.ParseQuery(c.r.URL.RawQuery); err != nil {
		return invalid("the query string is malformed (%.128s); percent-encode its values", err.Error())
	}
	for name, values := range c.query {
		declared := c.route.parameter(name)
		switch {
		case declared == nil && !c.route.openQuery:
			return invalid("unknown query parameter %.64q; this route takes %s", name, c.route.parameterNames())
		case declared != nil && len(values) > 1 && declared.Schema.Type != huma.TypeArray:
			return invalid("%s may be given only once", name)
		}
		for _, value := range values {
			if !utf8.ValidString(value) {
				return invalid("the value of %.64q is not UTF-8", name)
			}
		}
	}
	return nil
}

func (rt *route) parameter(name string) *huma.Param {
	for _, parameter := range rt.parameters {
		if parameter.Name == name && parameter.In == "query" {
			return parameter
		}
	}
	return nil
}

func (rt *route) parameterNames() string {
	var names []string
	for _, parameter := range rt.parameters {
		if parameter.In == "query" {
			names = append(names, parameter.Name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}

// table returns the table that the path and the query name.
func (c *call) table() api.Table {
	return api.Table{Board: c.r.PathValue("board"), Period: c.query.Get("period"), Segment: c.query.Get("segment"), Teams: c.query.Get("teams")}
}

// whole returns a parameter that is a whole number, or 0 if it is absent.
func (c *call) whole(name string, least, most int64) (int64, error) {
	text := c.query.Get(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, invalid("%s must be a whole number from %d to %d, not %.32q", name, least, most, text)
	}
	return n, nil
}

// flag returns a parameter that is true or false.
func (c *call) flag(name string) (bool, error) {
	if !c.query.Has(name) {
		return false, nil
	}
	on, err := strconv.ParseBool(c.query.Get(name))
	if err != nil {
		return false, invalid("%s must be true or false, not %.32q", name, c.query.Get(name))
	}
	return on, nil
}

// atMostOne refuses parameters that contradict each other.
func (c *call) atMostOne(names ...string) error {
	var given string
	for _, name := range names {
		if c.query.Get(name) == "" {
			continue
		}
		if given != "" {
			return invalid("%s and %s cannot be combined; give one of %s", given, name, strings.Join(names, ", "))
		}
		given = name
	}
	return nil
}
