package disk

import (
	"bufio"
	"cmp"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// bufferedFile gathers a table's blocks, for each of which Pebble would make a
// system call. Nothing reads a table before it is synced and closed.
type bufferedFile struct {
	vfs.File
	buffer *bufio.Writer
}

var tableBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

func newBufferedFile(file vfs.File) *bufferedFile {
	buffer := tableBuffers.Get().(*bufio.Writer)
	buffer.Reset(file)
	return &bufferedFile{File: file, buffer: buffer}
}

func (f *bufferedFile) Write(p []byte) (int, error) { return f.buffer.Write(p) }

func (f *bufferedFile) Sync() error { return cmp.Or(f.buffer.Flush(), f.File.Sync()) }

func (f *bufferedFile) SyncData() error { return cmp.Or(f.buffer.Flush(), f.File.SyncData()) }

func (f *bufferedFile) SyncTo(length int64) (fullSync bool, err error) {
	if err := f.buffer.Flush(); err != nil {
		return false, err
	}
	return f.File.SyncTo(length)
}

func (f *bufferedFile) Close() (err error) {
	if f.buffer != nil {
		err = f.buffer.Flush()
		tableBuffers.Put(f.buffer)
		f.buffer = nil
	}
	return cmp.Or(err, f.File.Close())
}
