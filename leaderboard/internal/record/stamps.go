package record

import (
	"crypto/rand"
	"slices"
	"strconv"
	"strings"

	"github.com/scorerank/scorerank/store"
)

// RenamedKey is that of the stamp that watches look at. A moderator's change of name writes it.
// So does the release of format 2, which Datastore cannot stop, but with no order: read it by its key.
var RenamedKey = store.Key{Kind: "Meta", Name: "renamed"}

// Other changes of name are spread over this many stamps, so that lanes do not meet.
const renameStripes = 32

// A stamp has its value in its order too, so that one query of the index reads those of renames and of repairs.
const mostStamps = renameStripes + 2

// Both "renamed" and "repaired" begin so.
var stampOrders = store.Prefix("re")

// RenameStripe returns the key of a stamp. Writers that run side by side should give different numbers.
func RenameStripe(n int) store.Key {
	return store.Key{Kind: RenamedKey.Kind, Name: RenamedKey.Name + "/" + strconv.Itoa(n%renameStripes)}
}

// Stamp tells readers that what they have kept may have changed. From format 3, every
// transaction that changes a player's name or id must call it, unless the player had no id.
func Stamp(tx *store.Tx, key store.Key) {
	value := rand.Text()
	tx.Put(store.Record{Key: key, Value: []byte(value), Order: key.Name + "/" + value})
}

// Stamps returns a list that is different after each [Stamp].
func Stamps(snapshot *store.Snapshot) ([]string, error) {
	return snapshot.Orders(RenamedKey.Kind, stampOrders, mostStamps)
}

// ExpectStamps lets [Stamps] travel with the next read.
func ExpectStamps(snapshot *store.Snapshot) {
	snapshot.ExpectOrders(RenamedKey.Kind, stampOrders, mostStamps)
}

// LastRepair returns the stamp of [RepairedKey], if the list has it.
func LastRepair(stamps []string) string {
	if at := slices.IndexFunc(stamps, func(stamp string) bool { return strings.HasPrefix(stamp, RepairedKey.Name) }); at >= 0 {
		return stamps[at]
	}
	return ""
}
