package importer_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/scorerank/scorerank/cmd/scorerank/internal/importer"
)

// baseballRows is the length of the baseball file, whose shape the benchmark's rows have.
const baseballRows = 112_184

// BenchmarkImport shows that time per row and memory do not grow with the file.
// The server here only decodes events, so this is the importer's own cost.
func BenchmarkImport(b *testing.B) {
	options := importer.Options{Board: "hits", Columns: importer.Columns{
		Player: "player_id", Score: "hits", Name: "name", Time: "year", Attributes: []string{"country"},
	}}
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dx", times), func(b *testing.B) {
			file := generate(b, times*baseballRows)
			meter := &heapMeter{recorder: recorder{config: "{}", discard: true}}
			server := meter.client(b)
			for b.Loop() {
				if summary, err := importer.Run(b.Context(), server, file, options, meter); err != nil || summary.Rows-summary.Bad != times*baseballRows {
					b.Fatal(summary, err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*times*baseballRows), "ns/row")
			b.ReportMetric(float64(meter.peak)/(1<<20), "peak-heap-MiB")
		})
	}
}

// heapMeter samples the heap after each batch.
type heapMeter struct {
	recorder
	peak uint64
}

func (m *heapMeter) Progress(int, int) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	m.peak = max(m.peak, stats.HeapInuse)
}

func generate(b *testing.B, rows int) *os.File {
	file, err := os.Create(filepath.Join(b.TempDir(), "batting.csv"))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { file.Close() })
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "event_id,player_id,name,country,year,hits,home_runs")
	for i := range rows {
		fmt.Fprintf(w, "p%d-%d-1,p%[1]d,Player %[1]d,C%[3]d,%[2]d,%[4]d,%[5]d\n", i/5, 1871+i%150, i/5%50, i%250, i%70)
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return file
}
