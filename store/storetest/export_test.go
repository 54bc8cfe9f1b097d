package storetest

// Only the conformance suite pays for these two as well.
func init() {
	backends = append(backends,
		namedBackend{"optimistic", Backend{Memory: true, concurrency: Optimistic}},
		namedBackend{"datastore-far", Backend{Cloud: true, far: true}})
}
