package terraform_test

import (
	"net/http"
	"testing"
)

func TestTheBinarySpeaksTheModulesProtocol(t *testing.T) {
	if protocol := (&deployment{text: module(t)}).local(t, "protocol"); protocol != "h2c" {
		t.Fatalf("the module's ports are named %q", protocol)
	}
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(serve(t, "SCORERANK_LOG_FORMAT=json", "SCORERANK_COUNTER_HISTORY=30d").url + "/health")
	check(t, err)
	defer response.Body.Close()
	if response.ProtoMajor != 2 || response.StatusCode != http.StatusOK {
		t.Errorf("it answered %s in %s", response.Status, response.Proto)
	}
}
