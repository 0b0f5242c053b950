package gate

import (
	"context"

	"bsk/daemon/internal/policy"
)

// AdmitDownload decides on handing over a file that came from or through these addresses, the
// file's own last. A command that sent no input is put on record for it.
func (g *Gate) AdmitDownload(ctx context.Context, urls ...string) error {
	for _, url := range urls {
		if !IsOnSite(url) {
			continue
		}
		if err := g.Require(url, policy.Read); err != nil {
			return err
		}
		if err := g.Admit(ctx, url, policy.MayRead); err != nil {
			return err
		}
	}
	if g.acted {
		return nil
	}
	return g.AuditCommand()
}
