package acting

import (
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestSelectScrollsAVirtualListAndOpensAReadOnlyCombobox(t *testing.T) {
	a := rig.Visit(t, `
		<label for="i">Plain</label><div id="box" style="display: grid; border: 1px solid; width: 300px; padding: 8px"><div id="shown" style="grid-area: 1/1">Select...</div>
			<input id="i" role="combobox" aria-readonly="true" aria-expanded="false" aria-haspopup="true"
				style="grid-area: 1/1; width: 1px; opacity: 0; position: relative; left: -100px; transform: scale(.01); border: 0; padding: 0"></div>
		<div id="fruits" role="listbox" hidden><div role="option">Apple</div><div role="option">Pear</div></div>
		<button id="depot" role="combobox" aria-label="Depot" aria-controls="list" aria-expanded="false" onclick="list.hidden = false; this.ariaExpanded = true; list.scrollTop = at; draw()">None</button>
		<div id="list" role="listbox" hidden style="height: 200px; width: 200px; overflow: auto"><div id="sheet" style="height: 1500px; position: relative"></div></div>
		<script>
			box.onmousedown = (e) => { e.preventDefault(); i.focus(); fruits.hidden = false; i.ariaExpanded = true };
			fruits.onclick = (e) => { shown.textContent = e.target.textContent; fruits.hidden = true; i.ariaExpanded = false };
			var at = 0, draw = list.onscroll = () => {
				const first = Math.floor(list.scrollTop / 25);
				sheet.innerHTML = Array.from({length: Math.min(9, 60 - first)}, (_, n) =>
					'<div role="option" style="position: absolute; top: ' + (first + n) * 25 + 'px">Depot ' + (first + n + 1) + "</div>").join("");
			};
			list.onclick = (e) => { depot.textContent = e.target.textContent; at = list.scrollTop; list.hidden = true; depot.ariaExpanded = false };
		</script>`)
	a.Do("select", `combobox "Plain"`, "--value", "Pear")
	for _, label := range []string{"Depot 45", "Depot 2"} { // the second lies before where the list opens
		a.Do("select", `combobox "Depot"`, "--value", label)
		rig.Equal(t, a.Eval(`shown.textContent + " " + depot.textContent`), "Pear "+label)
	}
	rig.Contains(t, a.Do("click", `combobox "Plain"`), `option "Apple"`)
}

func TestFillSetsADrawnSlider(t *testing.T) {
	a := rig.Visit(t, `<body style="margin: 40px"><script>
		function slider(name, {max, step, keys, pointer, text = (value) => null}) {
			const track = document.body.appendChild(document.createElement("div"));
			track.style = "position: relative; width: 300px; height: 20px; margin: 20px; background: #ccc";
			track.innerHTML = '<div role="slider" style="position: absolute; width: 20px; height: 20px; margin-left: -10px; background: blue"></div>';
			const thumb = Object.assign(track.firstChild, {id: name, ariaLabel: name, ariaValueMin: 0, ariaValueMax: max});
			const set = (value) => {
				thumb.ariaValueNow = value = Math.min(Math.max(Math.round(value / step) * step, 0), max);
				thumb.ariaValueText = text(value);
				thumb.style.left = 100 * value / max + "%";
			};
			set(0);
			if (keys) Object.assign(thumb, {tabIndex: 0, onkeydown: (e) => set(Number(thumb.ariaValueNow) + step * keys * ({ArrowRight: 1, ArrowLeft: -1}[e.key] ?? 0))});
			if (pointer) thumb.onpointerdown = (e) => thumb.setPointerCapture(e.pointerId);
			thumb.onpointermove = (e) => thumb.hasPointerCapture(e.pointerId) && set((e.x - track.offsetLeft) / 300 * max);
		}
		slider("Keys", {max: 100, step: 5, keys: 1});
		slider("Mirrored", {max: 10, step: 1, keys: -1});
		slider("Pointer", {max: 100, step: 1, pointer: true});
		slider("Long", {max: 50000, step: 1, keys: 1, pointer: true});
		slider("Spoken", {max: 5, step: 1, keys: 1, text: (value) => 2 ** value + " GB"});
	</script>`)
	for _, step := range [][3]string{
		{"Keys", "65", "65"}, {"Keys", "10", "10"}, {"Mirrored", "7", "7"}, {"Pointer", "73", "73"}, {"Pointer", "0", "0"},
		{"Long", "31,415", "31415"}, {"Spoken", "8 GB", "3"},
	} {
		a.Do("fill", `slider "`+step[0]+`"`, "--value", step[1])
		rig.Equal(t, a.Eval(step[0]+".ariaValueNow"), step[2])
	}
	rig.Equal(t, a.Fails(client.InvalidParams, "invalid_value", "fill", `slider "Keys"`, "--value", "101").Effect(), client.EffectNone)
	rig.Contains(t, a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", `slider "Keys"`, "--value", "21").Message, `is at "20"`)
}

func TestFillSetsADateThatIsSplitIntoParts(t *testing.T) {
	a := rig.Visit(t, `<form><fieldset id="born"><legend>Born</legend>
			<label>Day <input name="d" maxlength="2"></label><label>Month <input name="m"></label><label>Year <input name="y"></label></fieldset>
		<p id="due"><span>Due</span> <select name="due_month"><option>January<option>February<option>March</select>
			<select name="due_day"><option>1<option>9<option>14</select><input placeholder="YY" maxlength="2"></p>
		<div id="at" role="group" aria-label="At"><span role="spinbutton" tabindex="0" aria-label="hour">--</span>:<span role="spinbutton" tabindex="0" aria-label="minute">--</span>
			<span role="spinbutton" tabindex="0" aria-label="AM/PM">--</span></div>
		<label>Note <input id="note"></label></form>
		<script>
			let typed = "";
			at.addEventListener("focusin", () => typed = "");
			at.onkeydown = ({target, key}) => target.textContent = /\d/.test(key) ? String(Math.min(typed += key, 45)) : key + "M";
			var values = (holder) => [...holder.querySelectorAll("input, select")].map((field) => field.value).join();
		</script>`)
	a.Do("fill", `group "Born"`, "--value", "1990-03-07")
	a.Do("fill", `text "Due"`, "--value", "2027-02-09")
	a.Do("fill", `spinbutton "hour"`, "--value", "14:05")
	a.Do("fill", `textbox "Note"`, "--value", "2027-01-01")
	a.Do("fill", `textbox "Day"`, "--value", "8")
	rig.Equal(t, a.Eval(`[values(born), values(due), at.innerText, note.value].join(" ")`), "8,03,1990 February,9,27 2:5 PM 2027-01-01")

	for _, wrong := range []string{"1990-02-30", "7/3/1990", "1990-03"} {
		failure := a.Fails(client.InvalidParams, "invalid_value", "fill", `group "Born"`, "--value", wrong)
		rig.Contains(t, failure.Message, "YYYY-MM-DD")
		rig.Equal(t, failure.Effect(), client.EffectNone)
	}
	rig.Contains(t, a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", `group "At"`, "--value", "09:59").Message, `"minute" ="45"`)
}
