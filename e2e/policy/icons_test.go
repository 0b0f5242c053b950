package policy

import (
	"fmt"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const icons = `<html lang="en"><style>button, a, span { display: inline-block; width: 60px; height: 30px } svg, img { width: 16px }</style>
<button id="a1"><i class="fa fa-trash-alt"></i></button>
<button id="a2"><svg><use href="/sprite.svg?v=2#paper-plane"/></svg></button>
<button id="a3"><svg aria-hidden="true"><title>Supprimer l'article</title></svg></button>
<button id="a4"><svg data-testid="DeleteOutlinedIcon"></svg></button>
<a id="a5" href="/rows/4"><img alt="" src="/img/bin.png?v=2"></a>
<button id="a6" data-url="/hooks/4/delete">×</button>
<button id="a7" data-bs-original-title="Zeile löschen"></button>
<span id="a8" onclick="" hx-delete="/rows/4"></span>
<a id="a9" href="#"><i aria-hidden="true">delete_outline</i></a>
<p lang="fr-CA"><button id="a10">Payer</button>
<p><button id="b1"><i class="fa fa-pencil"></i></button>
<button id="b2" class="chip-remove">×</button>
<button id="b3" class="delete" data-tooltip="Close"></button>
<button id="b4"><i class="fa fa-trash"></i> Bin</button>
<button id="b5"><img alt="" src="/trash/pencil.png"></button>
<button id="b6">Payer</button>`

// The read-only preset refuses what the standard one asks about.
func TestAnIconIsJudgedByItsHintsAndAWordByItsLanguage(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	enforce(t, a.Host, fmt.Sprintf("preset = \"read-only\"\nallow = [%q]", a.Site.Hostname))
	a.Load(icons)
	for i := range 10 {
		a.Fails(client.PermissionDenied, "action_denied", "click", fmt.Sprint("#a", i+1))
	}
	for i := range 6 {
		a.Do("click", fmt.Sprint("#b", i+1))
	}
}
