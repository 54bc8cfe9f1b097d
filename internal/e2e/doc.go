// Package e2e tests the built binary from outside: as several processes on
// Google's emulators, and alone on the embedded store, while processes are
// killed and the store is cut off.
//
// Pass -count=1, as the test cache cannot see the binary's sources.
//
//	go test -count=1 ./internal/e2e                            the quick form
//	go test -count=1 ./internal/e2e -run Kill -kills 100       the long one
//	go test ./internal/e2e -run '^$' -bench . -benchtime 1x    figures on the emulators
//
// With -binary FILE they try another build, such as the last release.
package e2e
