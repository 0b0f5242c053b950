// Package wire is the framing that the client and the daemon share. It is exported for the
// daemon's sake: other programs should use package client, whose API is the stable one.
//
// A connection carries one command. The client sends Hello and Request together, then any Data
// and End. The daemon answers with Hello before it runs anything, then any Progress and Data,
// then one Reply.
package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Kind says what a frame holds.
type Kind byte

// The kinds of frame.
const (
	KindHello    Kind = 'H'
	KindRequest  Kind = 'Q'
	KindData     Kind = 'D' // a piece of a file, in either direction
	KindEnd      Kind = 'E' // the client has sent all its data
	KindCancel   Kind = 'C'
	KindProgress Kind = 'P'
	KindReply    Kind = 'R'
)

// Limits on the payload of one frame.
const (
	MaxHello = 4 << 10
	// MaxRequest is the most bytes of a request.
	//
	//bsk:limit quota
	MaxRequest = 8 << 20
	MaxData    = 1 << 20
	// MaxReply is the most bytes of a reply.
	//
	//bsk:limit quota
	MaxReply = 128 << 20
)

const headerSize = 5 // the kind, then the payload's length, big-endian

// ErrMalformed marks bytes that are not a frame, or a frame over its limit.
var ErrMalformed = errors.New("malformed frame")

// Limits maps each kind of frame that a reader accepts to the largest payload it accepts.
type Limits map[Kind]int

// Read returns the next frame. Memory grows with the bytes received, not the length announced.
func Read(r io.Reader, limits Limits) (Kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	kind, size := Kind(header[0]), int64(binary.BigEndian.Uint32(header[1:]))
	limit, expected := limits[kind]
	if !expected {
		return 0, nil, fmt.Errorf("%w: unexpected kind %#x", ErrMalformed, header[0])
	}
	if size > int64(limit) {
		return 0, nil, fmt.Errorf("%w: %d bytes, over the limit of %d", ErrMalformed, size, limit)
	}
	payload, err := io.ReadAll(io.LimitReader(r, size))
	if err == nil && int64(len(payload)) < size {
		err = io.ErrUnexpectedEOF
	}
	return kind, payload, err
}

// Append adds one frame to buf.
func Append(buf []byte, kind Kind, payload []byte) []byte {
	buf = append(buf, byte(kind))
	buf = binary.BigEndian.AppendUint32(buf, uint32(len(payload)))
	return append(buf, payload...)
}

// AppendJSON adds one frame that holds value as JSON.
func AppendJSON(buf []byte, kind Kind, value any) ([]byte, error) {
	payload, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Append(buf, kind, payload), nil
}

// DataWriter turns writes into Data frames, each sent with a single Write.
type DataWriter struct{ To io.Writer }

func (w DataWriter) Write(p []byte) (int, error) {
	for sent := 0; sent < len(p); sent += MaxData {
		piece := p[sent:min(sent+MaxData, len(p))]
		if _, err := w.To.Write(Append(nil, KindData, piece)); err != nil {
			return sent, err
		}
	}
	return len(p), nil
}
