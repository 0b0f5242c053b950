package acting

import (
	"encoding/json"
	"fmt"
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
