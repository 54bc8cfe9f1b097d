package intake

import (
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/pipeline/internal/message"
)

// OfEvents estimates the load of a batch.
func OfEvents(batch []events.Delivery) Load {
	const perEvent, perMember = 320, 48
	size := perEvent * len(batch)
	for i := range batch {
		size += len(batch[i].Source) + len(batch[i].ID) + len(batch[i].Traceparent)
		switch data := batch[i].Data.(type) {
		case events.Score:
			size += len(data.Board) + len(data.Player) + len(data.Name) + len(data.Metadata)
			for name, value := range data.Attributes {
				size += perMember + len(name) + len(value)
			}
		case events.EntityWritten:
			size += len(data.ID)
			for name, value := range data.Fields {
				size += perMember + len(name) + len(value)
			}
		}
	}
	return Load{len(batch), size}
}

// OfMessage counts the data twice: as it came, in case it becomes a letter, and decoded.
func OfMessage(m *message.Message) Load {
	size := 512 + 2*len(m.Data)
	for name, value := range m.Attributes {
		size += len(name) + len(value)
	}
	return Load{1, size}
}
