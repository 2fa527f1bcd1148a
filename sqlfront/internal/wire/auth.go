package wire

import (
	"crypto/sha1" //nolint:gosec // mysql_native_password is defined with it
	"crypto/sha256"
	"net"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/catalog"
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
}

func (a authenticator) AuthMethods() []mysql.AuthMethod {
	return []mysql.AuthMethod{mysql.NewMysqlNativeAuthMethod(a, a), withoutTLS{mysql.NewSha2CachingAuthMethod(a, nil, a)}}
}

func (authenticator) DefaultAuthMethodDescription() mysql.AuthMethodDescription {
	return mysql.CachingSha2Password
}

// HandleUser takes every name, so that a refusal does not tell which exist.
func (authenticator) HandleUser(string, net.Addr) bool { return true }

func (a authenticator) UserEntryWithHash(_ *mysql.Conn, salt []byte, user string, reply []byte, from net.Addr) (mysql.Getter, error) {
	return a.check(user, from, reply, mysql.MysqlNativePassword, func(hash []byte) bool {
		return len(reply) == len(hash) && mysql.VerifyHashedMysqlNativePassword(reply, salt, hash)
	})
}

func (a authenticator) UserEntryWithCacheHash(_ *mysql.Conn, salt []byte, user string, reply []byte, from net.Addr) (mysql.Getter, mysql.CacheState, error) {
	who, err := a.check(user, from, reply, mysql.CachingSha2Password, func(hash []byte) bool {
		return len(reply) == len(hash) && mysql.VerifyHashedCachingSha2Password(reply, salt, hash)
	})
	return who, mysql.AuthAccepted, err
}

func (a authenticator) check(user string, from net.Addr, reply []byte, method mysql.AuthMethodDescription, matches func(hash []byte) bool) (mysql.Getter, error) {
	address, overTCP := from.(*net.TCPAddr)
	if v, ok := from.(*voucher); ok {
		if v.admits(user) {
			return sql.MysqlConnectionUser{User: user, Host: "%"}, nil
		}
	} else if account := a.account(user); account != nil && (!account.LocalOnly || !overTCP || address.IP.IsLoopback()) {
		hash := account.Verifiers[string(method)]
		if len(account.Verifiers) == 0 && len(reply) <= 1 || hash != nil && matches(hash) {
			return sql.MysqlConnectionUser{User: user, Host: "%"}, nil
		}
	}
	return nil, mysql.NewSQLError(mysql.ERAccessDeniedError, mysql.SSAccessDeniedError, "Access denied for user '%s'", user)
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
