package risk

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestLanguages(t *testing.T) {
	for _, tt := range []struct{ language, ask, pass string }{
		{"en-GB", "Post|I'm sure, delete it", "Payer|Add signer|Don't delete"},
		{
			"es",
			"Eliminar mi cuenta|ELIMINAR|Sí, cancelar la cita|Revisar y pagar|Hacer publico|Reservar por 20 €|Darse de baja|Publica",
			"Cancelar|Borrador|Pública|Eliminados|Borrar todos los filtros|Eliminar del carrito|Cómo eliminar una cuenta|No eliminar",
		},
		{
			"fr",
			"Supprimer l'article|Annuler l’abonnement|DETRUIRE|Payer|Publier les notes|Valider ma commande|J'accepte de l'envoyer",
			"Annuler|Supprimé|Ne pas supprimer|Annuler les modifications|Charge|Retirer du panier|Effacer les filtres|Valider",
		},
		{
			"de",
			"Konto löschen|KONTO SCHLIESSEN|Loeschen|Benutzerkonto schließen|Sofortüberweisung ausführen|Termin absagen|" +
				"Zahlungspflichtig bestellen|Buchen für 1.200,00 €|Einstellungen löschen|" +
				"Kommentar von Maria Okafor vom 3. März zu allen Zahlen im letzten Quartal löschen",
			"Abbrechen|Schließen|Gelöschte anzeigen|Zum Löschen auswählen|Suchfilter entfernen|Konto nicht löschen|Post|Zahlen|" +
				"Bestätigungscode erneut senden|Änderungen bestätigen|Löschen rückgängig machen",
		},
		{"", "Payer|Post|Löschen", "Speichern"},
		{"en", "Supprimer|Payer 20 €|Payer maintenant", "Enregistrer"}, // a page that declares the wrong language
	} {
		for want, labels := range map[bool]string{true: tt.ask, false: tt.pass} {
			for label := range strings.SplitSeq(labels, "|") {
				if finding, got := Judge(Control{Role: "button", Name: label, Language: tt.language}, Rules{}); got != want {
					t.Errorf("%s (%s): got %t %v", label, tt.language, got, finding)
				}
			}
		}
	}
}

func TestDialogsInEachLanguage(t *testing.T) {
	for _, tt := range []struct{ text, yes, no string }{
		{"Esta acción es irreversible.", "Aceptar", "Cancelar"},
		{"Êtes-vous sûr de vouloir retirer Paul ?", "Oui", "Non"},
		{"Les fichiers seront supprimés.", "D’accord", "Annuler"},
		{"Dies kann nicht rückgängig gemacht werden.", "Trotzdem fortfahren", "Vorgang abbrechen"},
	} {
		for label, want := range map[string]bool{tt.yes: true, tt.no: false} {
			if finding, got := Judge(Control{Role: "button", Name: label, Dialog: Dialog{Text: tt.text}}, Rules{}); got != want {
				t.Errorf("%s under %q: got %t %v", label, tt.text, got, finding)
			}
		}
	}
}

// A translator's slip must not leave a phrase that matches everything, or one that never can.
func TestLanguageFilesAreSound(t *testing.T) {
	names, _ := fs.Glob(files, "languages/*.toml")
	if len(names) < 5 {
		t.Fatalf("found only %v", names)
	}
	for _, name := range names {
		l := decode[language](name)
		all := slices.Concat(l.FalseFriends, l.BeforeVerb, l.Preparing, l.Forceful, l.Assent, l.Spending, l.Deciding, l.Leaving,
			l.Harmless, l.Conjunctions, l.Topics, l.Fillers, l.Preliminary, l.Notices, l.Slight, l.Composers, l.Commenting)
		for _, v := range []vocabulary{l.Verbs, l.LeadingVerbs, l.Warnings, l.Fields} {
			for kind := range maps.Keys(v) {
				if all = append(all, v[kind]...); !slices.Contains(kinds, kind) {
					t.Errorf("%s: no kind is called %q", name, kind)
				}
			}
		}
		for _, phrase := range all {
			if len(phrase) == 0 || slices.Contains(phrase, "*") || phrase.containsAny(builtIn().articles) {
				t.Errorf("%s: %q is empty, or holds a bare star or an article", name, phrase)
			}
		}
	}
}

func TestIconsAndLinks(t *testing.T) {
	named := func(names ...string) Icon { return Icon{Names: names} }
	for _, tt := range []struct {
		control Control
		want    Kind
	}{
		{Control{Role: "button", Icon: named("btn", "fa-trash-alt")}, Delete},
		{Control{Role: "button", Icon: named("SendIcon")}, Send},
		{Control{Role: "button", Name: "🗑️"}, Delete},
		{Control{Role: "button", Icon: Icon{Tips: []string{"Zeile löschen"}}}, Delete},
		{Control{Role: "button", Icon: Icon{Addresses: []string{"/hooks/delete?id=4"}}}, Delete},
		{Control{Role: "link", Href: "/rows/4", Icon: named("octicon-trash")}, Delete},
		{Control{Role: "link", Href: "/mail/trash", Icon: named("octicon-trash")}, ""},
		{Control{Role: "button", Icon: named("MuiChip-deleteIcon")}, ""},
		{Control{Role: "button", Icon: Icon{Tips: []string{"Close"}, Names: []string{"delete"}}}, ""},
		{Control{Role: "button", Icon: named("post-menu", "payment-row", "octicon-git-merge")}, ""},
		{Control{Role: "link", Name: "os.remove()", Href: "os.html#os.remove"}, ""},
		{Control{Role: "link", Name: "alice/delete", Href: "/alice/delete"}, ""},
		{Control{Role: "link", Name: "delete.go", Href: "/alice/site/src/branch/main/delete.go"}, ""},
		{Control{Role: "link", Name: "delete", Href: "/posts?tag=delete"}, ""},
		{Control{Role: "link", Name: "Delete", Href: "/posts?tag=delete&do=delete"}, Delete},
		{Control{Role: "link", Name: "Delete", Href: "/drop?tag=news"}, Delete},
		{Control{Role: "link", Name: "Delete", Href: "/widgets/delete?w=5"}, Delete},
	} {
		if got, _ := Judge(tt.control, Rules{}); got.Kind != tt.want {
			t.Errorf("%+v: got %+v, want %q", tt.control, got, tt.want)
		}
	}
}
