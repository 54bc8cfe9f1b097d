package storetest

import (
	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/cloudstore"
)

// Far returns an empty store on Datastore's emulator, and the proxy before it,
// which counts round trips.
func Far(t T, distance emulator.Distance) (*store.Store, *emulator.Proxy) {
	t.Helper()
	driver, proxy := FarDriver(t, distance)
	return Open(t, driver), proxy
}

// FarDriver is [Far] for a test that wraps the driver, or opens several stores on it.
func FarDriver(t T, distance emulator.Distance) (store.Driver, *emulator.Proxy) {
	t.Helper()
	proxy := newProxy(t, distance)
	driver := cloudstore.OnEmulator(proxy, cloudstore.Options{Project: emulatortest.Project(t)})
	t.Cleanup(func() { _ = driver.Close() }) // It has no connection that could fail to close.
	return driver, proxy
}

func newProxy(t T, distance emulator.Distance) *emulator.Proxy {
	t.Helper()
	proxy, err := emulator.StartProxy(emulatortest.Datastore(t), distance)
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(proxy.Stop)
	return proxy
}
