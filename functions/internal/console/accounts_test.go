package console_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/scorerank/scorerank/api"
)

func TestMergingAndExportingAPlayer(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.putBoard("arena", api.BoardConfig{Operator: "sum"})
	s.send(score("guest", "Guest", 9), score("ada", "Ada", 5))
	folder := t.TempDir()
	_, err := chromedp.CallBrowser(s.chromium().ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	s.check(err)

	s.open("/console/player?id=guest")
	s.press("#merge", "Merge")
	s.write("dialog [name=into]", "ada")
	s.write("dialog [name=confirmation]", "merge")
	s.confirm("Merge for good")
	s.see(in("Standings", "strong"), "Merged into an account")
	s.see("#merge, #erase", "")
	s.press(in("Standings", "a"), "ada")
	s.see(in("Standings", "tbody tr"), "arena All time 1 of 1 14")
	s.press(`[aria-label="Void e1"]`, "")
	s.confirm("Void")
	s.see(in("Standings", "tbody tr"), "arena All time 1 of 1 5")

	s.press("#export", "Export")
	s.await("a file with both events", func() bool {
		file, _ := os.ReadFile(filepath.Join(folder, "player.jsonl"))
		return strings.Count(string(file), `"kind":"event"`) == 2
	})
}
