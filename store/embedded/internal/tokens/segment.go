package tokens

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// part is the byte after a segment's id in its Pebble keys.
type part byte

const (
	// listBlocks hold tokens with their row sets, under the block's last token.
	listBlocks part = 'l'
	// nameMarks map the last name of each name block to that block's number.
	nameMarks part = 'm'
	// nameBlocks hold the rows' names and stamps, under the block's number.
	nameBlocks part = 'n'
)

const (
	listBlockBytes = 3 << 10
	namesPerBlock  = 32
)

func appendSegment(b []byte, kind store.Kind, id uint64) []byte {
	return binary.BigEndian.AppendUint64(kv.Segments.AppendKey(b, kind, ""), id)
}

func (p part) appendKey(b []byte, kind store.Kind, id uint64, rest string) []byte {
	return append(append(appendSegment(b, kind, id), byte(p)), rest...)
}

func writeSegment(c *kv.Changes, kind store.Kind, id uint64, content *inverted) {
	var rows []byte
	block := c.NewValue()
	tokens := content.sort()
	for i, token := range tokens {
		rows = encodeRows(rows[:0], *content.lists[token], len(content.rows))
		block.Text(token)
		block.Bytes(rows)
		if len(block) >= listBlockBytes || i == len(tokens)-1 {
			block.Text("") // No token is empty, so this ends the block.
			c.Set(listBlocks.appendKey(c.Key[:0], kind, id, token), block)
			block = c.NewValue()
		}
	}
	number := uint64(0)
	for names := range slices.Chunk(content.rows, namesPerBlock) {
		block = c.NewValue()
		for _, row := range names {
			block.Text(row.Name)
			block.Uint(row.Stamp)
		}
		c.Set(nameBlocks.appendKey(c.Key[:0], kind, id, kv.Ordered(number)), block)
		mark := c.NewValue()
		mark.Uint(number)
		c.Set(nameMarks.appendKey(c.Key[:0], kind, id, names[len(names)-1].Name), mark)
		number++
	}
}

// walkPart visits the blocks of one part of a segment, in order.
func walkPart(r *kv.Reader, kind store.Kind, id uint64, p part, visit func(*codec.Reader)) error {
	return r.Walk(string(p.appendKey(nil, kind, id, "")), store.Range{}, store.Forward, math.MaxInt, func(_, block []byte) error {
		f := codec.NewReader(block)
		visit(&f)
		return f.Err()
	})
}
