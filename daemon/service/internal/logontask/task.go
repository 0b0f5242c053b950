// Package logontask renders a Windows Task Scheduler task that runs at logon.
// It builds everywhere, so that it can be tested everywhere.
package logontask

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"golang.org/x/text/encoding/unicode"
)

//go:embed task.xml.tmpl
var taskTemplate string

// Task holds the values of a task, unescaped.
type Task struct {
	User       string // a SID
	Executable string
	Arguments  string // as a Windows command line
}

// Render returns the task's XML.
func (t Task) Render() (string, error) {
	for _, value := range []string{t.Executable, t.Arguments} {
		if err := CheckLiteral(value); err != nil {
			return "", err
		}
	}
	parsed, err := template.New("task").Parse(taskTemplate)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, t)
	return out.String(), err
}

// CheckLiteral refuses text in which Windows could expand %NAME%. Tasks and
// services offer no way to escape that.
func CheckLiteral(text string) error {
	// The separators rule out any variable that exists in practice.
	parts := strings.Split(text, "%")
	for i := 1; i < len(parts)-1; i++ {
		if parts[i] != "" && !strings.ContainsAny(parts[i], `\/="`) {
			return fmt.Errorf("%%%s%% in %s would be read as a variable; use a path without it", parts[i], text)
		}
	}
	return nil
}

// Encode returns XML as schtasks reads it: UTF-16 with a byte order mark.
func Encode(xml string) []byte {
	const head = `<?xml version="1.0" encoding="UTF-16"?>` + "\n"
	file, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(head + xml)) // it replaces invalid UTF-8
	return file
}
