// Package tokenstest signs player tokens for tests, and is an OpenID provider for them.
package tokenstest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
)

// Claims are added to a token's, and a nil one is left out.
type Claims = jwt.MapClaims

// Key signs tokens.
type Key struct {
	ID     string
	method jwt.SigningMethod
	secret crypto.PrivateKey
}

// Secret returns the key of an HS256 secret.
func Secret(text string) Key { return Key{method: jwt.SigningMethodHS256, secret: []byte(text)} }

// None returns the key of tokens that have no signature.
func None() Key { return Key{method: jwt.SigningMethodNone, secret: jwt.UnsafeAllowNoneSignatureType} }

// RSA returns a new RS256 key.
func RSA(id string) Key {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // The size is valid.
	return Key{id, jwt.SigningMethodRS256, key}
}

// Curve returns a new ES256 key.
func Curve(id string) Key {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // The curve is valid.
	return Key{id, jwt.SigningMethodES256, key}
}

// Sign returns a token for a player that lasts an hour.
func (k Key) Sign(t testing.TB, player string, more ...Claims) string {
	claims := Claims{"sub": player, "exp": time.Now().Add(time.Hour).Unix()}
	for _, extra := range more {
		maps.Copy(claims, extra)
	}
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(k.method, claims)
	token.Header["kid"] = k.ID
	signed, err := token.SignedString(k.secret)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

// Provider is the handler of an OpenID provider. It is down until it publishes keys.
type Provider struct {
	// Fetches counts the requests for its keys.
	Fetches atomic.Int64
	keys    atomic.Pointer[jose.JSONWebKeySet]
}

// Publish replaces the provider's keys. With none, it is down.
func (p *Provider) Publish(keys ...Key) {
	var set jose.JSONWebKeySet
	for _, key := range keys {
		set.Keys = append(set.Keys, jose.JSONWebKey{KeyID: key.ID, Key: key.secret.(crypto.Signer).Public(), Use: "sig"})
	}
	p.keys.Store(&set)
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch keys, issuer := p.keys.Load(), "http://"+r.Host; {
	case keys == nil || keys.Keys == nil:
		w.WriteHeader(http.StatusBadGateway)
	case r.URL.Path == "/keys":
		p.Fetches.Add(1)
		_ = json.NewEncoder(w).Encode(keys)
	default:
		_ = json.NewEncoder(w).Encode(map[string]string{"issuer": issuer, "jwks_uri": issuer + "/keys"})
	}
}
