package console_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// firefoxProfile leaves Firefox nothing to fetch by itself, and only the test's proxy to ask.
const firefoxProfile = `
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", %[1]q);
user_pref("network.proxy.http_port", %[2]s);
user_pref("network.proxy.ssl", %[1]q);
user_pref("network.proxy.ssl_port", %[2]s);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.proxy.failover_direct", false);
user_pref("network.dns.native-is-localhost", true);
user_pref("network.dns.native_https_query", false);
user_pref("network.dns.disablePrefetch", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("app.update.auto", false);
user_pref("extensions.update.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.usage.uploadEnabled", false);
user_pref("toolkit.telemetry.unified", false);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("ui.prefersReducedMotion", 1);
`

func startFirefox(b *browser, path, proxy string) error {
	profile, err := os.MkdirTemp("", "scorerank-firefox")
	if err != nil {
		return err
	}
	b.stop = append(b.stop, func() { _ = os.RemoveAll(profile) })
	host, port, _ := net.SplitHostPort(proxy)
	if err := os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, firefoxProfile, host, port), 0o600); err != nil {
		return err
	}
	process := exec.Command(path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	process.Env = append(os.Environ(), "HOME="+profile, "MOZ_REMOTE_SETTINGS_DEVTOOLS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	if err := process.Start(); err != nil {
		return err
	}
	b.stop = append(b.stop, func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	address, err := awaitBiDi(profile)
	if err != nil {
		return err
	}
	session, err := newBiDiSession(address)
	if err == nil {
		b.open = func(t *testing.T) window { return openFirefox(session, t) }
	}
	return err
}

// awaitBiDi returns the address that Firefox writes to its profile once it listens.
func awaitBiDi(profile string) (string, error) {
	for deadline := time.Now().Add(2 * patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		var server struct {
			Host string `json:"ws_host"`
			Port int    `json:"ws_port"`
		}
		if file, err := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json")); err == nil && json.Unmarshal(file, &server) == nil {
			return fmt.Sprintf("ws://%s:%d/session", server.Host, server.Port), nil
		}
	}
	return "", errors.New("it never began to listen")
}

type firefoxWindow struct {
	*bidiSession
	id string
}

func openFirefox(session *bidiSession, t *testing.T) window {
	// A window of its own keeps each page visible.
	var opened struct{ Context string }
	if err := session.call("browsingContext.create", object{"type": "window"}, &opened); err != nil {
		t.Fatal(err)
	}
	w := firefoxWindow{session, opened.Context}
	t.Cleanup(func() {
		if err := w.call("browsingContext.close", object{"context": w.id}, nil); err != nil {
			t.Error(err)
		}
		for _, message := range session.logged {
			t.Errorf("the browser logged %s", message)
		}
		session.logged = nil
	})
	return w
}

func (w firefoxWindow) navigate(url string) error {
	return w.call("browsingContext.navigate", object{"context": w.id, "url": url, "wait": "complete"}, nil)
}

func (w firefoxWindow) evaluate(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := w.call("script.evaluate", object{"expression": expression, "target": object{"context": w.id}, "awaitPromise": false}, &answer)
	if answer.ExceptionDetails != nil {
		return "", errors.New(answer.ExceptionDetails.Text)
	}
	return answer.Result.Value, err
}

var webDriverKeys = map[string]string{enter: "\ue006", tabKey: "\ue004", escape: "\ue00c", arrowRight: "\ue014"}

func (w firefoxWindow) sendKeys(keys string) error {
	if err := w.call("browsingContext.activate", object{"context": w.id}, nil); err != nil {
		return err
	}
	actions := []object{}
	for key := range strings.SplitSeq(keys, "") {
		key = cmp.Or(webDriverKeys[key], key)
		actions = append(actions, object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
	}
	return w.call("input.performActions", object{"context": w.id, "actions": []object{{"type": "key", "id": "keys", "actions": actions}}}, nil)
}

func (w firefoxWindow) insert(text string) error {
	_, err := w.evaluate(call(`(text) => String(document.execCommand("insertText", false, text))`, text))
	return err
}
