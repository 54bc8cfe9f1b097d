package tokens

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"
)

const (
	// keysLife is how long a key that the provider has withdrawn may still be used.
	keysLife = 10 * time.Minute
	// leastBetweenFetches keeps made-up key ids from becoming a flood for the provider.
	leastBetweenFetches = time.Second
	fetchTimeout        = 5 * time.Second
	maxKeysBytes        = 1 << 20
)

// provider holds the public keys of an OpenID provider. go-oidc's own key set
// would fetch for every bad signature, and never drop a withdrawn key by itself.
type provider struct {
	issuer   string
	client   *http.Client
	keys     atomic.Pointer[keySet]
	fetching singleflight.Group
	// keysURL and tried belong to the one fetch that runs at a time.
	keysURL string
	tried   time.Time
}

type keySet struct {
	keys []jose.JSONWebKey
	// stale is when to fetch again.
	stale time.Time
}

func newProvider(issuer string) *provider {
	p := &provider{issuer: issuer, client: &http.Client{Timeout: fetchTimeout}}
	p.keys.Store(&keySet{})
	return p
}

// named returns the keys with an id, or all of them for none.
func (s *keySet) named(id string) (found jwt.VerificationKeySet) {
	for _, key := range s.keys {
		if id == "" || key.KeyID == id {
			found.Keys = append(found.Keys, key.Key)
		}
	}
	return found
}

// keysFor fetches the keys if the id is new, as it is after a rotation, or if they are stale.
func (p *provider) keysFor(ctx context.Context, id string) (jwt.VerificationKeySet, error) {
	known := p.keys.Load()
	found := known.named(id)
	if found.Keys != nil && time.Now().Before(known.stale) {
		return found, nil
	}
	if found.Keys != nil { // A slow provider need not hold up a key that is only stale.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*leastBetweenFetches)
		defer cancel()
	}
	var err error
	select {
	case result := <-p.fetching.DoChan("", func() (any, error) { return nil, p.refresh() }):
		err = result.Err
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch found = p.keys.Load().named(id); {
	case found.Keys != nil:
		return found, nil
	case err != nil:
		return found, fmt.Errorf("%w: %w", ErrProvider, err)
	}
	return found, errors.New("the provider has no key of that kid")
}

// refresh keeps the old keys through an outage of the provider, so that players can play on.
func (p *provider) refresh() error {
	time.Sleep(leastBetweenFetches - time.Since(p.tried))
	p.tried = time.Now()
	keys, err := p.fetch(oidc.ClientContext(context.Background(), p.client))
	if err != nil {
		p.keysURL = ""
		p.keys.Store(&keySet{p.keys.Load().keys, time.Now().Add(time.Minute)})
		return err
	}
	p.keys.Store(&keySet{keys, time.Now().Add(keysLife)})
	return nil
}

func (p *provider) fetch(ctx context.Context) (keys []jose.JSONWebKey, err error) {
	if p.keysURL == "" {
		if p.keysURL, err = discover(ctx, p.issuer); err != nil {
			return nil, fmt.Errorf("discovering %s: %w", p.issuer, err)
		}
	}
	listed, err := p.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", p.keysURL, err)
	}
	for _, raw := range listed {
		// A key of an unknown kind must not spoil the others.
		if key := (jose.JSONWebKey{}); key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (p *provider) list(ctx context.Context) ([]json.RawMessage, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.keysURL, nil)
	if err != nil {
		return nil, err
	}
	response, err := p.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	var set struct{ Keys []json.RawMessage }
	err = json.NewDecoder(io.LimitReader(response.Body, maxKeysBytes)).Decode(&set)
	return set.Keys, err
}

func discover(ctx context.Context, issuer string) (keysURL string, err error) {
	found, err := oidc.NewProvider(ctx, issuer)
	if err != nil {
		return "", err
	}
	var document struct {
		KeysURL string `json:"jwks_uri"`
	}
	err = found.Claims(&document)
	return document.KeysURL, err
}
