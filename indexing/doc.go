// Package indexing gives Datastore the searches that it lacks: substrings,
// words, ranges, and any mix of filters with a sort, on built-in indexes alone.
//
// An [Index], compiled from a [Schema], needs no store. It turns a document
// into tokens, which go in one list property, and filters into a [Query], whose
// tokens become equality filters on that property. Tokens only find candidates:
// they never miss a hit, and [Query.Matches] drops the false ones.
//
// A [Service] keeps collections of documents in a store on top of that, with
// versions, sorted pages, totals, and schema changes that need no downtime.
//
// [FoldedNameTokens] and [FoldedNameQuery] are a leaner index, for players' names.
package indexing
