package remote

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

const (
	// HandshakeTimeout is how long a peer may take over a step before it has shown a token.
	HandshakeTimeout = 10 * time.Second
	maxAuthorize     = 4 << 10
)

// Server accepts extensions from other machines. It answers on any path, which a proxy may change.
type Server struct {
	Config
	Hub     *link.Hub
	Devices *Devices
	// Left is told of a device whose person has disconnected it.
	Left func(Device)

	limiter limiter
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Origin") != link.Origin:
		// Not counted, or any page in a browser could use up that browser's attempts.
		http.Error(w, "this address is for the bsk extension: paste the pairing link into its popup", http.StatusForbidden)
	case !s.limiter.allow(r.RemoteAddr, s.RateLimit):
		w.Header().Set("Retry-After", "60")
		answer(w, http.StatusTooManyRequests, refusal("rate_limited", "too many attempts from this address; wait a minute"))
	case r.Method == http.MethodPost:
		s.authorize(w, r)
	default:
		s.connect(w, r)
	}
}

func refusal(reason, message string) protocol.Refusal {
	return protocol.Refusal{Code: string(client.PermissionDenied), Reason: reason, Message: message}
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	var request protocol.Authorize
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxAuthorize)).Decode(&request); err != nil {
		answer(w, http.StatusBadRequest, refusal("malformed", "the request is not valid"))
		return
	}
	device, err := s.Devices.Authorize(request, s.Device)
	switch {
	case errors.Is(err, errUnauthorized):
		s.Hub.Log.Warn("refused a browser", "from", r.RemoteAddr, "cause", err)
		answer(w, http.StatusForbidden, refusal(protocol.ReasonUnauthorized, err.Error()))
		return
	case err != nil:
		s.Hub.Log.Error("store a grant", "error", err)
		answer(w, http.StatusInternalServerError, refusal("not_stored", "the server could not store the grant"))
		return
	case request.Leave:
		s.Left(device)
	case request.Pairing != "":
		s.Hub.Log.Info("device paired", "device", device.ID, "browser", device.BrowserID, "from", r.RemoteAddr)
	}
	// The device may have been granted under a shorter lifetime than today's.
	renewAfter := min(s.RenewAfter, device.ExpiresAt.Sub(device.IssuedAt)*9/10)
	renewIn := time.Until(device.IssuedAt.Add(renewAfter))
	answer(w, http.StatusOK, protocol.Grant{BrowserID: string(device.BrowserID), RenewInMS: renewIn.Milliseconds()})
}

func (s *Server) connect(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{link.Origin}})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	waiting, cancel := context.WithTimeout(context.Background(), HandshakeTimeout)
	defer cancel()
	var greeting protocol.Greeting
	if err := wsjson.Read(waiting, conn, &greeting); err != nil {
		return
	}
	device, admitted, leave, err := s.Devices.Connect(context.Background(), greeting.Token, s.MaxConnections)
	if err != nil {
		s.Hub.Log.Warn("refused a browser", "from", r.RemoteAddr, "cause", err)
		_ = conn.Close(websocket.StatusPolicyViolation, err.Error())
		return
	}
	defer leave()
	s.Hub.ServeRemote(admitted, conn, device.BrowserID, greeting.Hello, func(label string) {
		if err := s.Devices.Relabel(device.ID, label); err != nil {
			s.Hub.Log.Error("store a label", "error", err)
		}
	})
}
