package launch

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// pipe is a private debugging connection to a browser, which ends when that closes.
type pipe struct {
	requests, replies *os.File
	reader            *bufio.Reader
	lastID            int
}

func startWithPipe(cmd *exec.Cmd) (*pipe, error) {
	browserReads, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer browserReads.Close()
	replies, browserWrites, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer browserWrites.Close()
	p := &pipe{requests: requests, replies: replies, reader: bufio.NewReader(replies)}
	cmd.Args = append(cmd.Args, "--remote-debugging-pipe", "--enable-unsafe-extension-debugging")
	if err = passPipe(cmd, browserReads, browserWrites); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *pipe) close() { _, _ = p.requests.Close(), p.replies.Close() }

// refusal is an error that the browser answered with.
type refusal struct{ Message string }

func (r *refusal) Error() string { return "the browser says: " + r.Message }

// call sends a command to the browser or, given its session, to a page. result may be nil.
func (p *pipe) call(session, method string, params map[string]any, result any) error {
	p.lastID++
	request, err := json.Marshal(struct {
		ID      int            `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  map[string]any `json:"params,omitempty"`
	}{p.lastID, session, method, params})
	if err == nil {
		_, err = p.requests.Write(append(request, 0))
	}
	for err == nil {
		var message []byte
		if message, err = p.reader.ReadBytes(0); err != nil {
			break
		}
		reply := struct {
			ID     int
			Result any
			Error  *refusal
		}{Result: result}
		if err = json.Unmarshal(message[:len(message)-1], &reply); err == nil && reply.ID == p.lastID {
			if reply.Error != nil {
				return reply.Error
			}
			return nil
		}
	}
	return fmt.Errorf("%s: %w", method, err)
}
