package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closeLater[T io.Closer](t *testing.T, c T) T {
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// startDaemon listens with state that went through JSON, as after a restart.
func startDaemon(t *testing.T) (*Listener, Credential) {
	type state struct {
		Identity Identity
		Token    TokenHash
	}
	id, token := must(NewIdentity()), NewToken()
	var stored state
	check(t, json.Unmarshal(must(json.Marshal(state{id, token.Hash()})), &stored))
	l := closeLater(t, must(Listen(":0", stored.Identity, stored.Token)))
	return l, must(ParseCredential(Credential{l.Addr().String(), id.Fingerprint(), token}.Encode()))
}

// startRelay returns a function that connects a client to the relay.
func startRelay(t *testing.T, credential Credential) func() *net.UnixConn {
	dir := must(os.MkdirTemp("", "relay")) // short enough for a socket path
	local := must(net.Listen("unix", filepath.Join(dir, "s")))
	done := make(chan error)
	go func() {
		done <- Forward(t.Context(), local, credential, func(client net.Conn, err error) { _, _ = fmt.Fprint(client, err) })
	}()
	t.Cleanup(func() { check(t, errors.Join(<-done, os.RemoveAll(dir))) })
	return func() *net.UnixConn {
		return must(net.DialUnix("unix", nil, local.Addr().(*net.UnixAddr)))
	}
}

func expectDialError(t *testing.T, credential Credential, want error) {
	t.Helper()
	_, err := Dial(t.Context(), credential)
	for _, cause := range []error{ErrUnreachable, ErrWrongCertificate, ErrTokenRefused, ErrBusy} {
		if errors.Is(err, cause) != errors.Is(want, cause) {
			t.Fatalf("Dial: %v, want only %v", err, want)
		}
	}
}

func TestForwardCarriesBothDirections(t *testing.T) {
	l, credential := startDaemon(t)
	client := closeLater(t, startRelay(t, credential)())
	go func() {
		c := must(l.Accept())
		must(c.Write(must(io.ReadAll(c))))
		_ = c.Close()
	}()
	upload := bytes.Repeat([]byte("0123456789"), 1<<20)
	must(client.Write(upload))
	check(t, client.CloseWrite())
	if got := must(io.ReadAll(client)); !bytes.Equal(got, upload) {
		t.Errorf("%d bytes came back for %d", len(got), len(upload))
	}
}

func TestForwardPassesOnAHangUp(t *testing.T) {
	l, credential := startDaemon(t)
	client := startRelay(t, credential)()
	server := closeLater(t, must(l.Accept()))
	check(t, errors.Join(client.Close(), server.SetDeadline(time.Now().Add(10*time.Second))))
	if _, err := server.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("Read: %v, want EOF", err)
	}
}

func TestEachFailureHasItsOwnError(t *testing.T) {
	l, good := startDaemon(t)
	expectDialError(t, Credential{good.Address, must(NewIdentity()).Fingerprint(), good.Token}, ErrWrongCertificate)
	expectDialError(t, Credential{good.Address, good.Fingerprint, NewToken()}, ErrTokenRefused)

	client := closeLater(t, must(Dial(t.Context(), good)))
	server := closeLater(t, must(l.Accept()))
	if server.RemoteAddr().String() != client.LocalAddr().String() {
		t.Error("a refused connection was handed out")
	}
	for range MaxConns - 1 {
		closeLater(t, must(Dial(t.Context(), good)))
	}
	expectDialError(t, good, ErrBusy)
	check(t, server.Close())
	closeLater(t, must(Dial(t.Context(), good)))

	check(t, l.Close())
	expectDialError(t, good, ErrUnreachable)
}

func TestRevokeCutsOffAtOnce(t *testing.T) {
	l, credential := startDaemon(t)
	connect := startRelay(t, credential)
	client := closeLater(t, connect())
	closeLater(t, must(l.Accept()))
	l.Revoke()
	check(t, client.SetDeadline(time.Now().Add(10*time.Second)))
	must(io.ReadAll(client))
	if got := string(must(io.ReadAll(closeLater(t, connect())))); !strings.Contains(got, ErrTokenRefused.Error()) {
		t.Errorf("the next client was told %q", got)
	}
	expectDialError(t, Credential{Address: credential.Address, Fingerprint: credential.Fingerprint}, ErrTokenRefused)
}

func TestIdleCallersDoNotLockOutARelay(t *testing.T) {
	_, credential := startDaemon(t)
	oldest := closeLater(t, must(net.Dial("tcp", credential.Address)))
	check(t, oldest.SetDeadline(time.Now().Add(handshakeTimeout-time.Second)))
	for range maxHandshakes {
		closeLater(t, must(net.Dial("tcp", credential.Address)))
	}
	if _, err := oldest.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest idle caller: %v, want EOF", err)
	}
	closeLater(t, must(Dial(t.Context(), credential)))
}

func TestSilentCallerIsDropped(t *testing.T) {
	l, _ := startDaemon(t)
	synctest.Test(t, func(t *testing.T) {
		caller, raw := net.Pipe()
		start := time.Now()
		l.beginHandshake(raw)
		if _, err := io.ReadAll(caller); err != nil || time.Since(start) != handshakeTimeout {
			t.Errorf("dropped after %v: %v", time.Since(start), err)
		}
	})
}

func TestDialGivesUpOnASilentServer(t *testing.T) {
	silent := closeLater(t, must(net.Listen("tcp", "127.0.0.1:0")))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Dial(ctx, Credential{Address: silent.Addr().String()}); !errors.Is(err, ErrUnreachable) {
		t.Errorf("Dial: %v", err)
	}
}

func TestListenDefaultsToLoopbackAndChecksItsIdentity(t *testing.T) {
	if l, _ := startDaemon(t); !l.Addr().(*net.TCPAddr).IP.IsLoopback() {
		t.Errorf("listening on %v", l.Addr())
	}
	mixed := Identity{Certificate: must(NewIdentity()).Certificate, Key: must(NewIdentity()).Key}
	for _, id := range []Identity{{}, mixed, {Certificate: mixed.Certificate}} {
		if _, err := Listen(":0", id, TokenHash{}); err == nil {
			t.Error("Listen took a broken identity")
		}
	}
}

func TestBadCredentialsAreExplainedWithoutTheSecret(t *testing.T) {
	credential := Credential{Address: "localhost:7000", Token: NewToken()}
	good, secret := credential.Encode(), fmt.Sprintf("%x", credential.Token[:])
	for input, want := range map[string]string{
		secret: "not a relay credential",
		strings.Replace(good, "relay1", "relay2", 1): "another version",
		good[:100]:                        "damaged",
		strings.TrimSuffix(good, ":7000"): "HOST:PORT",
		good + "0":                        "HOST:PORT",
	} {
		if _, err := ParseCredential(input); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("ParseCredential(%q): %v, want %q", input, err, want)
		}
	}
	if printed := fmt.Sprintf("%+v", credential); !strings.Contains(printed, "Token:[token]") {
		t.Errorf("a credential prints as %s", printed)
	}
}

func FuzzParseCredential(f *testing.F) {
	f.Add(Credential{Address: "[::1]:1"}.Encode())
	f.Add(" " + Credential{Address: "host.docker.internal:7000", Token: Token{1}}.Encode() + "\n")
	f.Add("bskrelay1::@:")
	f.Fuzz(func(t *testing.T, input string) {
		first, err := ParseCredential(input)
		if err != nil {
			return
		}
		if again, err := ParseCredential(first.Encode()); err != nil || again != first {
			t.Errorf("%q does not survive a round trip: %v", input, err)
		}
	})
}
