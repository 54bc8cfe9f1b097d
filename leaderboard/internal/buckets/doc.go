// Package buckets is ScoreRank: it tells how many records sort ahead of an order
// without counting them all. It knows orders, not players.
//
// A [Ladder] is a range of orders. Its layout cuts the range into buckets, and a
// sharded vector holds their sizes. In one snapshot,
//
//	ahead = sizes of the earlier buckets + COUNT within the order's own bucket
//
// A ladder with too many buckets gets a second level. Each of its buckets is then
// a group: a ladder of its own, whose size the first level repeats. A reader fetches
// the first level and one group, and a writer its own shard of each that it touches.
//
// A level's boundaries and all its shards change in one transaction, so the sizes
// of buckets affect cost and never correctness.
package buckets
