package message

import (
	"encoding/json"
	"regexp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"

	"github.com/scorerank/scorerank/events"
)

// An id may be as short as "1", and erasing it must cost nobody else a letter.
// So only a whole value counts as a mention, and only where an id could stand.

const jsonString = `"(?:[^"\\]|\\.)*"`

var (
	// jsonText finds a string and, if that is a member's name, its colon and its
	// plain value. Unlike a parser it reads on past a fault.
	jsonText = regexp.MustCompile(`(` + jsonString + `)(\s*:\s*(` + jsonString + `|[-+.\w]+)?)?`)

	envelopeMembers = []string{"specversion", "id", "source", "type", "time", "subject", "datacontenttype", "dataschema", "traceparent"}
	// impersonalMembers are those of an event's data that never hold a player.
	impersonalMembers = []string{"board", "collection", "score", "tiebreak", "delta", "version"}
)

// ClaimedPlayer returns the player of what is JSON but not a well-formed event.
func ClaimedPlayer(data []byte) string {
	var claim struct {
		Player json.RawMessage `json:"player"`
		Data   struct {
			Player json.RawMessage `json:"player"`
		} `json:"data"`
		DataBase64 []byte `json:"data_base64"`
	}
	_ = json.Unmarshal(data, &claim) // Members of the wrong type leave the others readable.
	if len(claim.DataBase64) > 0 {
		_ = json.Unmarshal(claim.DataBase64, &claim.Data)
	}
	for _, raw := range []json.RawMessage{claim.Data.Player, claim.Player} {
		var text string
		var number json.Number
		if json.Unmarshal(raw, &text) != nil && json.Unmarshal(raw, &number) == nil {
			text = number.String()
		}
		if text != "" && len(text) <= events.MaxText {
			return text
		}
	}
	return ""
}

// Mentions says whether a message holds a player's id. The attributes count only
// if it is malformed, as a well-formed event says all that it means in its data.
func Mentions(m *Message, malformed bool, player string) bool {
	if malformed && attributesMention(m.Attributes, player) {
		return true
	}
	if m.aboutEntity() && entitiesMention(m.Data, player) {
		return true
	}
	if m.binary() {
		return jsonMentions(m.Data, player, impersonalMembers)
	}
	var structured struct {
		Data       json.RawMessage `json:"data"`
		DataBase64 []byte          `json:"data_base64"`
	}
	if json.Unmarshal(m.Data, &structured) == nil && len(structured.Data)+len(structured.DataBase64) > 0 {
		return jsonMentions(structured.Data, player, impersonalMembers) || jsonMentions(structured.DataBase64, player, impersonalMembers)
	}
	return jsonMentions(m.Data, player, slices.Concat(envelopeMembers, impersonalMembers))
}

func attributesMention(attributes map[string]string, player string) bool {
	for name, value := range attributes {
		if value == player && !hasPrefixFold(name, "ce-") {
			return true
		}
	}
	return false
}

// jsonMentions looks at the string values, and at a player given as a number.
func jsonMentions(text []byte, player string, skippedMembers []string) bool {
	for _, found := range jsonText.FindAllSubmatch(text, -1) {
		name, value := "", found[1]
		if len(found[2]) > 0 {
			name, value = unquote(found[1]), found[3]
		}
		if name == "player" && string(value) == player || unquote(value) == player && !slices.Contains(skippedMembers, name) {
			return true
		}
	}
	return false
}

// unquote returns nothing for what is not a JSON string.
func unquote(quoted []byte) (text string) {
	_ = json.Unmarshal(quoted, &text)
	return text
}

// entitiesMention looks at the strings of an entity, before and after its change.
func entitiesMention(data []byte, player string) (found bool) {
	for _, field := range []protowire.Number{valueField, oldValueField} {
		if entity, err := entityField(data, field); err == nil && entity != nil {
			_ = protorange.Range(entity.ProtoReflect(), func(path protopath.Values) error {
				found = found || path.Index(-1).Value.Interface() == player
				return nil
			})
		}
	}
	return found
}
