package storetest_test

import (
	"encoding/json"
	"testing"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

func TestAnOlderStoreIsStampedAndRemembersItsFirstVersion(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		expect(t, "a new store's first version", store.FormatVersion)(b.Open(t).FirstVersion(), nil)
		driver := b.Driver(t)
		for _, s := range []*store.Store{storetest.OpenVersion(t, driver, 1), storetest.Open(t, driver)} {
			expect(t, "the first version", 1)(s.FirstVersion(), nil)
			view(t, s, func(s *store.Snapshot) {
				var format struct {
					Version int
					Secret  []byte
				}
				value, err := s.Get(store.Key{Kind: "Meta", Name: "format"})
				expect(t, "decoding", error(nil))(json.Unmarshal(value, &format), err)
				expect(t, "the version", store.FormatVersion)(format.Version, nil)
				expect(t, "the secret", make([]byte, 32))(format.Secret, nil)
			})
		}
	})
}
