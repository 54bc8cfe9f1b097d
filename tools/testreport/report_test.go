package main

import (
	"strings"
	"testing"
)

func TestReportShowsFailuresAndSkipsOnly(t *testing.T) {
	const stream = `
{"Action":"build-output","Output":"c.go:1: undefined: x\n"}
{"Action":"build-fail"}
{"Action":"output","Package":"a","Test":"TestQuiet","Output":"    a_test.go:5: chatter\n"}
{"Action":"pass","Package":"a","Test":"TestQuiet"}
{"Action":"output","Package":"a","Test":"TestOne/datastore","Output":"    a_test.go:9: no emulator\n"}
{"Action":"output","Package":"a","Test":"TestOne/datastore","Output":"--- SKIP: TestOne/datastore\n"}
{"Action":"skip","Package":"a","Test":"TestOne/datastore"}
{"Action":"output","Package":"a","Test":"TestTwo/datastore","Output":"    a_test.go:20: no emulator\n"}
{"Action":"skip","Package":"a","Test":"TestTwo/datastore"}
{"Action":"output","Package":"a","Output":"PASS\n"}
{"Action":"output","Package":"a","Output":"ok a\n"}
{"Action":"pass","Package":"a"}
{"Action":"output","Package":"b","Test":"TestWrong","Output":"=== RUN TestWrong\n"}
{"Action":"output","Package":"b","Test":"TestWrong","Output":"    b_test.go:3: got 2\n"}
{"Action":"fail","Package":"b","Test":"TestWrong"}
{"Action":"output","Package":"b","Test":"TestHangs","Output":"panic: test timed out\n"}
{"Action":"output","Package":"b","Output":"FAIL b\n"}
{"Action":"fail","Package":"b"}
{"Action":"output","Package":"d","Output":"? d [no test files]\n"}
{"Action":"skip","Package":"d"}
`
	const want = `c.go:1: undefined: x
ok a
    b_test.go:3: got 2
panic: test timed out
FAIL b
SKIPPED 2: no emulator
1 passed, 1 failed, 2 skipped
`
	var got strings.Builder
	if err := report(strings.NewReader(stream), &got); err != nil {
		t.Fatal(err)
	}
	if got.String() != want {
		t.Errorf("got:\n%swant:\n%s", got.String(), want)
	}
}
