package sqlfront

import (
	"crypto/subtle"
	"net"
	"net/netip"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/wire"
)

// A Pass stands for a user who has signed in, so that a front end need keep no
// secret. It holds until the user's password is set, or the user is dropped, or
// the API client that signed in is.
type Pass struct {
	server              *Server
	user, stamp, client string
}

// SignIn returns a pass, or nil if the password is wrong. A user who has none gets none.
func (s *Server) SignIn(user, password string, from netip.Addr) *Pass {
	if account := s.config.Engine.Account(user); account != nil && hasPassword(account, password) {
		return s.pass(account, "", from)
	}
	s.config.Engine.LoginFailed(user, from)
	return nil
}

func hasPassword(account *catalog.Account, password string) bool {
	given := wire.Verifiers(password)
	for method, hash := range given {
		if subtle.ConstantTimeCompare(hash, account.Verifiers[method]) != 1 {
			return false
		}
	}
	return len(given) > 0
}

// SignInClient returns a pass for an API client's user, or nil if the credentials are wrong.
func (s *Server) SignInClient(c catalog.Credentials, from netip.Addr) *Pass {
	if account := s.config.Engine.ClientAccount(c); account != nil {
		return s.pass(account, c.ID, from)
	}
	s.config.Engine.LoginFailed("", from)
	return nil
}

func (s *Server) pass(account *catalog.Account, client string, from netip.Addr) *Pass {
	if p := (&Pass{s, account.Name, account.Stamp, client}); p.Holds(from) {
		return p
	}
	s.config.Engine.LoginFailed(account.Name, from)
	return nil
}

// User is the name of the pass's user.
func (p *Pass) User() string { return p.user }

// Holds reports whether the pass is still good for someone at an address.
func (p *Pass) Holds(from netip.Addr) bool {
	a := p.server.config.Engine.Account(p.user)
	return a != nil && a.Stamp == p.stamp && (!a.LocalOnly || from.IsLoopback()) &&
		(p.client == "" || slices.ContainsFunc(a.Clients, func(c catalog.APIClient) bool { return c.ID == p.client }))
}

// Dial is the server's, for a connection on which the pass's user, and no
// other, logs in without a password while the pass holds.
func (p *Pass) Dial(from netip.Addr) net.Conn {
	client, server := net.Pipe()
	p.server.wire.Handle(wire.Vouch(server, func(user string) bool { return user == p.user && p.Holds(from) }))
	return client
}
