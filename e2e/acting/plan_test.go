package acting

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestAPlanPassesNumbersAsWritten(t *testing.T) {
	a := rig.Visit(t, `<input id="amount"><select id="size"><option>1.5<option>1.50</select>`)
	for _, number := range []string{"1.50", "12345678901234567890", "1e3", "-0.0"} {
		a.Do("plan", "--steps", fmt.Sprintf(`[{"action": "fill", "target": "#amount", "value": %s}]`, number))
		rig.Equal(t, a.Eval("amount.value"), number)
	}
	a.Fails(client.InvalidParams, "", "plan", "--steps", `[{"action": "fill", "target": "#amount", "value": 007}]`)

	// Where a number is meant, every spelling of it serves.
	a.Do("plan", "--steps", `[{"action": "select", "target": "#size", "value": [1.50], "timeout": 3e4},
		{"action": "click", "target": "#amount", "click_count": 2.0}]`)
	rig.Equal(t, a.Eval("size.value"), "1.50")

	session := client.New(client.Config{Home: a.Host.Home}).Session(a.Info.SessionID)
	_, err := session.Plan(
		t.Context(),
		client.PlanParams{Steps: []client.Step{{"action": "fill", "target": "#amount", "value": json.Number("2.50")}}},
	)
	rig.Must(t, err)
	rig.Equal(t, a.Eval("amount.value"), "2.50")
}

func TestAPlanLeavesOutOnlyWhatALaterStepHasOutdated(t *testing.T) {
	a := rig.Visit(t, `<title>Start - Shop</title><button onclick="more.hidden = false">More</button>
		<div id=more hidden><p>Two items are sold out</p><label><input type=checkbox>Gift</label><br><a href=/cart>Cart</a></div>`)
	a.Site.Page("/cart", `<title>Cart - Shop</title><h1>Your cart</h1><input aria-label=Coupon required><ul>`+
		strings.Repeat(`<li><button>Remove</button>`, 12)+`</ul><button onclick="this.textContent = 'Kept'">Keep for later</button>
		<footer><a href=/legal>Legal</a></footer>`)
	steps := `[{"action": "click", "target": "button \"More\""}, {"action": "click", "target": "checkbox \"Gift\""},
		{"action": "click", "target": "link \"Cart\""}, {"action": "find", "text": "legal"}]`
	output := a.Do("plan", "--steps", steps)
	before, after, _ := strings.Cut(output, "step 4 (find):\n")
	rig.Contains(t, before, `+ "Two items are sold out"`, `checkbox "Gift" [checked]`, `navigated to /cart "Cart …"`, `+ heading "Your cart"`,
		`textbox "Coupon"`, "more lines changed\nalso button: Keep for later\n")
	rig.Lacks(t, before, `link "Cart"`, "Legal", "Remove")
	rig.Contains(t, after, `link "Legal"`, "outdated lines left out")
	rig.Contains(t, a.Do("click", `button "Keep for later"`), `button "Kept"`)

	a.Do("navigate", a.Site.URL("/"))
	var first client.PointerResult
	rig.Must(t, json.Unmarshal(rig.JSON[client.PlanResult](a.Run("plan", "--steps", steps, "--json")).Steps[0].Result, &first))
	if !slices.ContainsFunc(first.Effects, func(e client.Effect) bool { return e.Outdated && strings.Contains(e.Text, `link "Cart"`) }) {
		t.Errorf("JSON lacks the outdated line: %+v", first.Effects)
	}
}
