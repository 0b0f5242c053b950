//go:build ignore

// Command genreference writes docs/commands.md from the command table and the source, in the repository
// that it is given. The build tag keeps it out of `go install ./cmd/...`.
package main

import (
	"bytes"
	"log"
	"os"
	"path/filepath"

	"bsk/cmd/internal/cli"
	"bsk/cmd/internal/reference"
)

func main() {
	var page bytes.Buffer
	if err := cli.Reference(&page); err != nil {
		log.Fatal(err)
	}
	tables, err := reference.Tables(os.DirFS(os.Args[1]))
	if err != nil {
		log.Fatal(err)
	}
	page.WriteString(tables)
	if err := os.WriteFile(filepath.Join(os.Args[1], "docs", "commands.md"), page.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
