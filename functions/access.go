package functions

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/scorerank/scorerank/functions/internal/admission"
	"github.com/scorerank/scorerank/functions/internal/tokens"
)

// Access says who may do what.
//
// With no keys, everything is open to requests that are addressed to localhost
// and are not another site's writes. Such a server must listen on loopback only.
type Access struct {
	// Keys are sent as "Authorization: Bearer KEY". Several of a kind allow rotation.
	AdminKeys, PublishKeys, ReadKeys []string
	// PublicRead opens entries, ranks, periods and watches to anyone, on the
	// boards that have no access of their own.
	PublicRead bool
	// Players says whose tokens identify a player. A board's access says what they may do.
	Players PlayerIdentity
	// TrustIAM says that something in front, such as Cloud Run IAM, admits callers.
	// It lifts the localhost rule. Keys still apply if there are any.
	TrustIAM bool
	// Push, if it names accounts, closes push and maintenance to all but them and admins.
	Push PushIdentity
}

// PlayerIdentity describes the JSON Web Tokens that game clients send. A token's
// sub is the player's id, and it must have an exp.
type PlayerIdentity struct {
	// Secrets sign HS256 tokens. Several allow rotation.
	Secrets []string
	// Issuer is the URL of an OpenID provider, whose ID tokens are accepted.
	Issuer string
	// Audience must be named by the provider's tokens, and by any other that names one.
	Audience string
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
	open                  permission
	localOnly, publicRead bool
	players               *tokens.Verifier
	origins               http.CrossOriginProtection
	push                  *pushVerifier
}

func newGate(access Access) *gate {
	g := &gate{publicRead: access.PublicRead, push: newPushVerifier(access.Push), players: tokens.NewVerifier(tokens.Settings(access.Players))}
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
	if g.push != nil {
		g.open &^= deliver
	}
	return g
}

// identify finds out who the caller is, and what they are granted.
func (g *gate) identify(c *call) (err error) {
	if len(g.keys) == 0 {
		if err := g.guardKeyless(c); err != nil {
			return err
		}
	}
	token, needs := bearer(c.r), c.route.needs
	held := g.grants(token)
	c.granted = g.open | held
	switch address, _, _ := net.SplitHostPort(c.r.RemoteAddr); {
	case held != 0:
		c.caller = admission.Caller{Class: admission.Keyed, ID: token}
	case needs == deliver && g.push != nil && token != "":
		c.caller, c.granted = admission.Caller{Class: admission.Keyed, ID: address}, deliver
		return g.push.verify(c.ctx(), token)
	case needs != anyone && g.players != nil && strings.Count(token, ".") == 2:
		if c.player, err = g.players.Verify(c.ctx(), token); errors.Is(err, tokens.ErrProvider) {
			return err
		} else if err != nil {
			return newProblem(http.StatusUnauthorized, "the player's token was not accepted: %.256s", err.Error())
		}
		c.caller, c.granted = admission.Caller{Class: admission.Player, ID: c.player.ID}, 0
	case len(g.keys) == 0 && c.granted&needs == needs:
		c.caller = admission.Caller{Class: admission.Keyed, ID: address}
	default:
		c.caller = admission.Caller{Class: admission.Anonymous, ID: address}
	}
	return nil
}

// admit refuses a caller who lacks what the route needs, and for whom it has no opening.
func (g *gate) admit(c *call) error {
	if c.granted&c.route.needs != c.route.needs {
		return c.admitGuest()
	}
	c.notePublic()
	return nil
}

// refusal depends on the route and the caller alone, so it reveals nothing that is stored.
func (c *call) refusal() error {
	needs := c.route.needs.holder()
	if c.route.needs == readTables {
		needs += ", or a board whose access is open to the caller"
	}
	switch {
	case c.caller.Class == admission.Keyed:
		return newProblem(http.StatusForbidden, "this key may not do that: it needs %s", needs)
	case c.caller.Class == admission.Player:
		return newProblem(http.StatusForbidden, "a player's token may not do that: it needs %s", needs)
	case bearer(c.r) == "":
		return newProblem(http.StatusUnauthorized, "this needs %s; send a key or a token as Authorization: Bearer KEY", needs)
	}
	return newProblem(http.StatusUnauthorized, "the key is not one of this server's: this needs %s", needs)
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
