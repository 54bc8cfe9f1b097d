package functions

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/scorerank/scorerank/functions/internal/admission"
)

// Access says who may do what.
//
// With no keys, everything is open to requests that are addressed to localhost
// and are not another site's writes. Such a server must listen on loopback only.
type Access struct {
	// Keys are sent as "Authorization: Bearer KEY". Several of a kind allow rotation.
	AdminKeys, PublishKeys, ReadKeys []string
	// PublicRead opens entries, ranks, periods and watches to anyone.
	PublicRead bool
	// TrustIAM says that something in front, such as Cloud Run IAM, admits callers.
	// It lifts the localhost rule. Keys still apply if there are any.
	TrustIAM bool
	// Push, if it names accounts, closes push and maintenance to all but them and admins.
	Push PushIdentity
}

// permission is a set of things that a caller may do.
type permission uint8

const (
	readTables permission = 1 << iota
	read
	publish
	deliver
	administer

	anyone     permission = 0
	everything            = readTables | read | publish | deliver | administer
)

func (p permission) holder() string {
	switch p {
	case readTables, read:
		return "a read or admin key"
	case publish:
		return "a publish or admin key"
	case deliver:
		return "an admin key or the push account's token"
	}
	return "an admin key"
}

type key struct {
	digest [sha256.Size]byte
	grants permission
}

// gate decides whether a request may go on.
type gate struct {
	keys []key
	// open is what needs no credentials.
	open      permission
	localOnly bool
	origins   http.CrossOriginProtection
	push      *pushVerifier
}

func newGate(access Access) *gate {
	g := &gate{push: newPushVerifier(access.Push)}
	for grants, keys := range map[permission][]string{
		everything: access.AdminKeys, publish: access.PublishKeys, read | readTables: access.ReadKeys,
	} {
		for _, text := range keys {
			g.keys = append(g.keys, key{sha256.Sum256([]byte(text)), grants})
		}
	}
	if len(g.keys) == 0 {
		g.open, g.localOnly = everything, !access.TrustIAM
	}
	if access.PublicRead {
		g.open |= readTables
	}
	if g.push != nil {
		g.open &^= deliver
	}
	return g
}

// admit sets what the caller is granted, and refuses one who lacks what the route needs.
func (g *gate) admit(c *call) error {
	if len(g.keys) == 0 {
		if err := g.guardKeyless(c); err != nil {
			return err
		}
	}
	token := bearer(c.r)
	held := g.grants(token)
	c.granted = g.open | held
	switch address, _, _ := net.SplitHostPort(c.r.RemoteAddr); {
	case held != 0:
		c.caller = admission.Caller{Class: admission.Keyed, ID: token}
	case len(g.keys) == 0, c.route.needs == deliver:
		c.caller = admission.Caller{Class: admission.Keyed, ID: address}
	default:
		c.caller = admission.Caller{Class: admission.Anonymous, ID: address}
	}
	needs := c.route.needs
	switch {
	case c.granted&needs == needs:
		return nil
	case held != 0:
		return newProblem(http.StatusForbidden, "this key may not do that: it needs %s", needs.holder())
	case token == "":
		return newProblem(http.StatusUnauthorized, "this needs %s, sent as Authorization: Bearer KEY", needs.holder())
	case needs == deliver && g.push != nil:
		return g.push.verify(c.ctx(), token)
	}
	return newProblem(http.StatusUnauthorized, "the key is not one of this server's: this needs %s", needs.holder())
}

// grants compares digests, and all of them, so that its time tells nothing about a key.
func (g *gate) grants(token string) (held permission) {
	if token == "" {
		return 0
	}
	digest := sha256.Sum256([]byte(token))
	for i := range g.keys {
		held |= g.keys[i].grants * permission(subtle.ConstantTimeCompare(digest[:], g.keys[i].digest[:]))
	}
	return held
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// guardKeyless stops a web page from using its visitor's browser to reach a
// server that trusts whoever can reach it.
func (g *gate) guardKeyless(c *call) error {
	if g.localOnly && !isLocalHost(c.r.Host) {
		return newProblem(http.StatusForbidden, "without keys this server answers only as localhost, not as Host %.64q; start it with --admin-key", c.r.Host)
	}
	if g.origins.Check(c.r) != nil {
		return newProblem(http.StatusForbidden, "without keys this server refuses cross-origin writes; start it with --admin-key and --cors-origin")
	}
	if c.route.needs == administer {
		c.w.Header().Del("Access-Control-Allow-Origin")
	}
	return nil
}

func isLocalHost(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
