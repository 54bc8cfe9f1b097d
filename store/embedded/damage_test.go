package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// flipBit damages each table file that holds some text.
func flipBit(t *testing.T, dir, text string) {
	t.Helper()
	tables, err := filepath.Glob(filepath.Join(dir, "*.sst"))
	check(t, err)
	for _, table := range tables {
		content, err := os.ReadFile(table)
		check(t, err)
		if at := bytes.Index(content, []byte(text)); at >= 0 {
			content[at] ^= 1
			check(t, os.WriteFile(table, content, 0o600))
		}
	}
}

func TestADamagedBlockFailsOnlyTheReadsThatMeetIt(t *testing.T) {
	dir := t.TempDir()
	driver, s := openOn(t, nil, dir)
	var records []store.Record
	var keys []store.Key
	for i := range 500 {
		keys = append(keys, key(fmt.Sprintf("%03d", i)))
		records = append(records, store.Record{Key: keys[i], Value: fmt.Appendf(nil, "%200s", fmt.Sprint("value ", i))})
	}
	check(t, putAll(t.Context(), s, records))
	check(t, driver.db.Flush())
	check(t, driver.Close())
	flipBit(t, dir, "value 250")

	driver, s = openOn(t, nil, dir)
	driver.learnKeys()
	if get(t, s, "001") == nil || get(t, s, "499") == nil {
		t.Error("a sound record is missing")
	}
	err := driver.view(t.Context(), func(r *reader) error {
		_, err := r.Get(keys)
		return err
	})
	if !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("reading the damaged record gave %v", err)
	}
}

func TestAPanicInOneShareFailsTheRead(t *testing.T) {
	err := new(kv.Reader).Share(3*kv.ReadsPerShare, func(_ *kv.Reader, from, _ int) error {
		if from > 0 {
			panic("a bad row")
		}
		return nil
	})
	if !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
