// Package backup copies a whole store to a file, and a file into an empty store,
// on any driver. Records go as they are, with the store's secret, so receipts,
// bans, cursors and pending work all hold in the copy. A backup of an older
// format stays so, and is migrated when it is served.
package backup
