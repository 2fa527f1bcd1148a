package wire

import (
	"crypto/sha1" //nolint:gosec // mysql_native_password is defined with it
	"crypto/sha256"
	"net"
	"net/netip"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// Verifiers returns what each way of logging in checks a password against.
func Verifiers(password string) map[string][]byte {
	if password == "" {
		return map[string][]byte{}
	}
	native, sha2 := sha1.Sum([]byte(password)), sha256.Sum256([]byte(password)) //nolint:gosec // as above
	native, sha2 = sha1.Sum(native[:]), sha256.Sum256(sha2[:])                  //nolint:gosec // as above
	return map[string][]byte{string(mysql.MysqlNativePassword): native[:], string(mysql.CachingSha2Password): sha2[:]}
}

// An authenticator takes both of MySQL's ways to log in. It always has the
// hash that caching_sha2_password's fast path needs, and so works without TLS.
type authenticator struct {
	account func(user string) *catalog.Account
	// hasTLS says that the server has a certificate, which clients beyond loopback must then use.
	hasTLS bool
	failed func(user string, from netip.Addr)
}

func (a authenticator) AuthMethods() []mysql.AuthMethod {
	return []mysql.AuthMethod{afterSwitch{mysql.NewMysqlNativeAuthMethod(a, a)}, withoutTLS{mysql.NewSha2CachingAuthMethod(a, nil, a)}}
}

func (authenticator) DefaultAuthMethodDescription() mysql.AuthMethodDescription {
	return mysql.CachingSha2Password
}

// HandleUser takes every name, so that a refusal does not tell which exist.
func (authenticator) HandleUser(string, net.Addr) bool { return true }

func (a authenticator) UserEntryWithHash(c *mysql.Conn, salt []byte, user string, reply []byte, _ net.Addr) (mysql.Getter, error) {
	return a.check(c, mysql.MysqlNativePassword, user, salt, reply)
}

func (a authenticator) UserEntryWithCacheHash(c *mysql.Conn, salt []byte, user string, reply []byte, _ net.Addr) (mysql.Getter, mysql.CacheState, error) {
	who, err := a.check(c, mysql.CachingSha2Password, user, salt, reply)
	return who, mysql.AuthAccepted, err
}

// check judges a client's reply to a salt.
func (a authenticator) check(c *mysql.Conn, method mysql.AuthMethodDescription, user string, salt, reply []byte) (mysql.Getter, error) {
	address, overTCP := c.RemoteAddr().(*net.TCPAddr)
	remote := overTCP && !address.IP.IsLoopback()
	if remote && a.hasTLS && !c.TLSEnabled() {
		return nil, sqlerr.New(3159, "HY000", "this server requires TLS of a client on another machine; connect with --ssl-mode=REQUIRED, or your driver's option for TLS")
	}
	var admitted bool
	if v, ok := c.RemoteAddr().(*voucher); ok {
		admitted = v.admits(user)
	} else if account := a.account(user); account != nil && (!account.LocalOnly || !remote) {
		admitted = knowsPassword(account, method, salt, reply)
	}
	if !admitted {
		a.failed(user, address.AddrPort().Addr())
		return nil, sqlerr.New(mysql.ERAccessDeniedError, mysql.SSAccessDeniedError, "Access denied for user '%s'", user)
	}
	return sql.MysqlConnectionUser{User: user, Host: "%"}, nil
}

func knowsPassword(account *catalog.Account, method mysql.AuthMethodDescription, salt, reply []byte) bool {
	hash := account.Verifiers[string(method)]
	switch {
	case len(account.Verifiers) == 0:
		return len(reply) <= 1
	case len(reply) != len(hash):
		return false
	case method == mysql.MysqlNativePassword:
		return mysql.VerifyHashedMysqlNativePassword(reply, salt, hash)
	}
	return mysql.VerifyHashedCachingSha2Password(reply, salt, hash)
}

// Vouch returns a connection on which admits, and no password, decides who logs in.
func Vouch(c net.Conn, admits func(user string) bool) net.Conn {
	return vouched{c, &voucher{c.RemoteAddr(), admits}}
}

type vouched struct {
	net.Conn
	voucher *voucher
}

func (v vouched) RemoteAddr() net.Addr { return v.voucher }

// A voucher is an address, since that is what a login is told of its connection.
type voucher struct {
	net.Addr
	admits func(user string) bool
}

type withoutTLS struct{ mysql.AuthMethod }

func (withoutTLS) HandleUser(*mysql.Conn, string) bool { return true }

// afterSwitch makes vitess ask for the password again. A client that starts with
// another method than the greeting's may send none, and wait to be asked.
type afterSwitch struct{ mysql.AuthMethod }

// HandleUser declines the client's own choice. vitess then switches to the first method that takes the user.
func (afterSwitch) HandleUser(c *mysql.Conn, _ string) bool { return socketOf(c).declined.Swap(true) }
