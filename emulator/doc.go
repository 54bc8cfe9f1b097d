// Package emulator runs Google's Pub/Sub and Firestore (Datastore mode)
// emulators on loopback, for tests and for local work.
//
// It needs Java and a Google Cloud SDK with the two emulator components. The SDK
// is the folder that SCORERANK_CLOUD_SDK names, or else the one that holds the
// gcloud on the PATH. The jars are started directly, and gcloud is never run.
//
// The Datastore emulator answers at once and never fails. A [Proxy] before it adds
// distance, short answers and passing failures, and counts round trips.
package emulator
