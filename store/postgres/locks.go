package postgres

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"

	"github.com/scorerank/scorerank/store"
)

// stripes is the number of locks that all keys share. A lock for each key would
// overflow the server's table of locks. Every instance must use the same number.
const stripes = 128

// everyCommit is the lock that commits share, and that a starving transaction takes alone.
const everyCommit = -1

const (
	// storeID keeps the locks of two stores in one database apart.
	storeID = `'scorerank_records'::regclass::oid::int`
	lockSQL = `
SELECT count(CASE WHEN exclusive THEN pg_advisory_xact_lock(` + storeID + `, id) ELSE pg_advisory_xact_lock_shared(` + storeID + `, id) END)
FROM unnest($1::int[], $2::bool[]) AS locks (id, exclusive)`
	// lockAloneSQL takes everyCommit for the session, as a snapshot must begin after the wait.
	lockAloneSQL = `SELECT pg_advisory_lock(` + storeID + `, -1)`
	// An instance that freezes between two round trips must not keep its locks.
	patienceSQL = `SELECT set_config('idle_in_transaction_session_timeout', '5s', true)`
)

// locks are advisory locks to hold until the commit. The value says whether one is exclusive.
type locks map[int32]bool

func (l locks) onKey(key store.Key, exclusive bool) {
	l.add(int32(xxhash.Sum64String(key.Name)%stripes), exclusive)
}

func (l locks) onKind(kind store.Kind, exclusive bool) {
	l.add(stripes+int32(xxhash.Sum64String(string(kind))>>34), exclusive)
}

func (l locks) add(id int32, exclusive bool) { l[id] = l[id] || exclusive }

// take queues the locks in one order for everyone, so that they cannot deadlock.
func (l locks) take(batch *pgx.Batch) {
	ids := slices.Sorted(maps.Keys(l))
	exclusive := make([]bool, len(ids))
	for i, id := range ids {
		exclusive[i] = l[id]
	}
	batch.Queue(lockSQL, ids, exclusive)
}
