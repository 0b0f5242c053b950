package remote

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"bsk/client"
)

// Config configures a server.
type Config struct {
	// PublicURL is where browsers reach the server, perhaps through a proxy.
	PublicURL string
	// Listen is an IP address.
	Listen          string
	TLSCert, TLSKey string
	Lifetimes
	MaxConnections int
	// RateLimit is how many attempts a source may make in a minute.
	RateLimit int
}

// The longest that grants may last.
const (
	maxPairingLifetime = time.Hour
	maxDeviceLifetime  = 366 * 24 * time.Hour
)

// Check refuses a configuration that cannot work, or that would send tokens in the clear.
func (c Config) Check() error {
	invalid := func(format string, args ...any) *client.Error {
		return client.Errorf(client.InvalidParams, format, args...)
	}
	public, err := url.Parse(c.PublicURL)
	listen, listenErr := netip.ParseAddr(c.Listen)
	switch {
	case c.PublicURL == "":
		return invalid("--mode server needs --public-url").
			WithHint("give the address that browsers will dial, such as wss://agents.example.org:52800")
	case err != nil || public.Hostname() == "" || public.Scheme != "wss" && (public.Scheme != "ws" || !isLoopback(public.Hostname())):
		return invalid("--public-url must be wss://HOST, or ws:// on loopback, not %q", c.PublicURL)
	case public.User != nil || strings.ContainsAny(c.PublicURL, "?# "):
		return invalid("--public-url takes no user, query, fragment or space")
	case listenErr != nil:
		return invalid("--listen must be an IP address, not %q", c.Listen).WithHint("the port goes in --port")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return invalid("--tls-cert and --tls-key go together")
	case c.TLSCert == "" && !listen.IsLoopback():
		return invalid("--listen %s needs --tls-cert and --tls-key", c.Listen).WithHint("or listen on loopback, behind a proxy that does TLS")
	case c.TLSCert != "" && public.Scheme == "ws":
		return invalid("with --tls-cert, --public-url must be wss://")
	case c.Pairing <= 0 || c.Pairing > maxPairingLifetime:
		return invalid("--pairing-ttl must be more than 0 and at most 1h")
	case c.Device <= 0 || c.Device > maxDeviceLifetime:
		return invalid("--device-ttl must be more than 0 and at most 366d")
	case c.RenewAfter <= 0 || c.RenewAfter >= c.Device:
		return invalid("--renew-after must be more than 0 and less than --device-ttl")
	case c.TLSCert != "":
		if _, err := loadKeyPair(c.TLSCert, c.TLSKey); err != nil {
			return invalid("--tls-cert and --tls-key: %v", err).WithHint("give a PEM certificate chain and its PEM key")
		}
	}
	return nil
}

// isLoopback agrees with the extension, which dials no other host without TLS.
func isLoopback(host string) bool { return host == "localhost" || host == "127.0.0.1" || host == "::1" }

// NewListener opens the server's port.
func (c Config) NewListener(port int, log *slog.Logger) (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(c.Listen, strconv.Itoa(port)))
	if err != nil || c.TLSCert == "" {
		return listener, err
	}
	pair := &keyPair{cert: c.TLSCert, key: c.TLSKey, log: log}
	if _, err := pair.current(nil); err != nil {
		_ = listener.Close()
		return nil, err
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: pair.current, MinVersion: tls.VersionTLS12}), nil
}

// loadKeyPair drops a byte order mark, behind which the first PEM block would go unseen.
func loadKeyPair(certPath, keyPath string) (tls.Certificate, error) {
	cert, certErr := os.ReadFile(certPath)
	key, keyErr := os.ReadFile(keyPath)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	mark := []byte("\ufeff")
	return tls.X509KeyPair(bytes.TrimPrefix(cert, mark), bytes.TrimPrefix(key, mark))
}

// keyPair follows the certificate's files, since certificates are renewed while a server runs.
type keyPair struct {
	cert, key string
	log       *slog.Logger

	mu       sync.Mutex
	modified [2]time.Time
	loaded   *tls.Certificate
}

func (p *keyPair) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	var modified [2]time.Time
	for i, path := range []string{p.cert, p.key} {
		if info, err := os.Stat(path); err == nil {
			modified[i] = info.ModTime()
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.loaded != nil && modified == p.modified {
		return p.loaded, nil
	}
	p.modified = modified
	switch pair, err := loadKeyPair(p.cert, p.key); {
	case err == nil:
		p.loaded = &pair
	case p.loaded == nil:
		return nil, err
	default: // a renewal may be half written
		p.log.Warn("keeping the earlier certificate", "cause", err)
	}
	return p.loaded, nil
}
