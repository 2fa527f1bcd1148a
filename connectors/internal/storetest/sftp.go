package storetest

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pkg/sftp"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/prism/prism/connectors/internal/servertest"
)

// Passphrase opens the keys of NewSSHKey.
const Passphrase = "open sesame"

// NewSSHKey returns a key, and the text of its encrypted file.
func NewSSHKey(t *testing.T) (ssh.Signer, string) {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(Passphrase))
	require.NoError(t, err)
	return signer, string(pem.EncodeToMemory(block))
}

// PutInto returns a Store's Put for a directory. Each file is newer than the one before.
func PutInto(dir string) func(string, []byte) error {
	var puts atomic.Int64
	return func(name string, data []byte) error {
		path, at := filepath.Join(dir, name), time.Unix(1_700_000_000+puts.Add(1), 0)
		return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, data, 0o600), os.Chtimes(path, at, at))
	}
}

// SFTP starts pkg/sftp's server on a new directory. The secret is the option
// that logs in: password or private_key.
func SFTP(t *testing.T, secret string) Store {
	t.Helper()
	hostKey, otherKey := NewSSHKey(t)
	userKey, userKeyFile := NewSSHKey(t)
	right := map[string]string{"password": "right password", "private_key": userKeyFile}
	wrong := map[string]string{"password": "wrong password", "private_key": otherKey}
	admit := func(ok bool) (*ssh.Permissions, error) {
		if !ok {
			return nil, errors.New("denied")
		}
		return nil, nil
	}
	config := &ssh.ServerConfig{
		PasswordCallback: func(_ ssh.ConnMetadata, given []byte) (*ssh.Permissions, error) {
			return admit(string(given) == right["password"])
		},
		PublicKeyCallback: func(_ ssh.ConnMetadata, given ssh.PublicKey) (*ssh.Permissions, error) {
			return admit(bytes.Equal(given.Marshal(), userKey.PublicKey().Marshal()))
		},
	}
	config.AddHostKey(hostKey)
	dir := t.TempDir()
	return Store{
		Type: "SFTP", Address: servertest.Serve(t, func(c net.Conn) { serveSFTP(c, config, dir) }), Many: 300, Put: PutInto(dir),
		Options: func(address string) map[string]string {
			host, port, _ := net.SplitHostPort(address)
			return map[string]string{
				"host": host, "port": port, "host_key": host + " " + string(ssh.MarshalAuthorizedKey(hostKey.PublicKey())),
				"user": "prism", secret: right[secret], "passphrase": Passphrase,
			}
		},
		Wrong: map[string]string{secret: wrong[secret]},
	}
}

func serveSFTP(c net.Conn, config *ssh.ServerConfig, dir string) {
	_, channels, requests, err := ssh.NewServerConn(c, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		channel, requests, err := offer.Accept()
		if err != nil {
			return
		}
		if r := <-requests; r == nil || r.Reply(r.Type == "subsystem", nil) != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		if server, err := sftp.NewServer(channel, sftp.WithServerWorkingDirectory(dir)); err == nil {
			_ = server.Serve() // which ends with the connection
		}
	}
}
