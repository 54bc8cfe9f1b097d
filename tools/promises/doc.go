// Package promises holds today's code to what was released: a program written
// against the release keeps working, and what the release stored reads the same.
//
// It has only tests. Run them with make promises, which builds both versions.
package promises
