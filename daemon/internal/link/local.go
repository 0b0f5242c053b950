package link

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"bsk/client/wire"
	"bsk/extension/protocol"
)

const handshakeLimit = 5 * time.Second

// Origin is the only origin that a link accepts.
const Origin = "chrome-extension://" + protocol.ExtensionID

// Local accepts the extension on a loopback port.
type Local struct {
	Hub  *Hub
	Port int
	Key  string
}

func (l Local) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The library lets a request without an Origin pass, and a rebound DNS name has its own Host.
	if r.Host != fmt.Sprintf("127.0.0.1:%d", l.Port) || r.URL.Path != protocol.Path || r.Header.Get("Origin") != Origin {
		http.Error(w, "this port is for the bsk extension", http.StatusForbidden)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{Origin}})
	if err != nil {
		return // Accept has answered
	}
	hello, err := l.handshake(conn)
	if err != nil {
		l.Hub.Log.Warn("refused a connection on the browser link", "cause", err)
		_ = conn.CloseNow()
		return
	}
	l.Hub.Serve(conn, hello)
}

func (l Local) handshake(conn *websocket.Conn) (none protocol.Hello, _ error) {
	ctx, cancel := context.WithTimeout(context.Background(), handshakeLimit)
	defer cancel()
	var theirs protocol.Challenge
	if err := wsjson.Read(ctx, conn, &theirs); err != nil {
		return none, err
	}
	nonce := rand.Text()
	proofOf := func(role string) string { return Prove(l.Key, role, l.Port, theirs.Nonce, nonce) }
	if err := writeJSON(ctx, conn, protocol.Challenge{Nonce: nonce, Proof: proofOf("daemon")}); err != nil {
		return none, err
	}
	var answer protocol.Proof
	if err := wsjson.Read(ctx, conn, &answer); err != nil {
		return none, err
	}
	if !hmac.Equal([]byte(answer.Proof), []byte(proofOf("extension"))) {
		return none, errors.New("it does not hold the key")
	}
	if valid, _ := regexp.MatchString(`^[0-9a-f]{8}$`, answer.Hello.InstanceID); !valid {
		return none, errors.New("its instance id is not valid")
	}
	return answer.Hello, writeJSON(ctx, conn, protocol.Welcome{Protocol: protocol.Version, DaemonVersion: wire.Version})
}

// Prove computes a proof as [protocol.Challenge] describes it.
func Prove(key, role string, port int, extensionNonce, daemonNonce string) string {
	mac := hmac.New(sha256.New, []byte(key))
	_, _ = fmt.Fprintf(mac, "%s %d %s %s", role, port, extensionNonce, daemonNonce)
	return hex.EncodeToString(mac.Sum(nil))
}

func writeJSON(ctx context.Context, conn Conn, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return conn.Write(ctx, websocket.MessageText, data)
}
