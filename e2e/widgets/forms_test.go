//go:build widgets

package widgets

import "testing"

// choices are the tasks of a page with a select Fruit, which holds Grape, and a multiple one, Basket, which holds it too.
func choices(fruit, basket string) tasks {
	return tasks{
		"select":         {choose(fruit, "Pear"), holds("fruit()", `"Pear"`), shows(`="Pear"`)},
		"select chosen":  {choose(fruit, "Grape"), holds("fruit()", `"Grape"`)},
		"select missing": {refused("select", fruit, "--value", "Mango"), holds("fruit()", `"Grape"`)},
		"multiple keeps": {choose(basket, "Grape", "Pear"), holds("basket()", `["Grape","Pear"]`), shows(`="Grape, Pear"`)},
		"multiple drops": {choose(basket, "Apple"), holds("basket()", `["Apple"]`), shows(`="Apple"`)},
	}
}

func TestMUI(t *testing.T) {
	choices(`@ combobox "Fruit"`, `@ combobox "Basket"`).and(tasks{
		"read": {
			shows(`"Fruit" ="Grape"`, `combobox "Tags" ="Grape, Lemon"`, `combobox "Search" [empty]`, `slider "Volume" ="30"`),
			omits("has only", "shows only"),
		},
		"fill":  {fill(`@ textbox "Name"`, "Kim"), holds("name()", `"Kim"`), shows(`"Name" [filled] ="Kim"`)},
		"chips": {choose(`@ combobox "Tags"`, "Grape", "Pear"), holds("tags()", `["Grape","Pear"]`), shows(`"Tags" ="Grape, Pear"`)},
		"suggestions": {
			fill(`@ combobox "Search"`, "app"), says(`option "Pineapple"`), click(`@ option "Pineapple"`), holds("search()", `"Pineapple"`),
		},
		"switch": {click(`@ switch "Alerts"`), says("[checked]"), holds("alerts()", "true")},
		"slider": {do("press", "ArrowRight", "--ref", `@ slider "Volume"`), says(`="40"`), holds("volume()", "40")},
		"dialog": {click(`@ button "Delete"`), says("Delete the order?"), click(`@ button "Yes"`), holds("deleted()", "true")},
	}).run(t, "mui")
}

func TestAntDesign(t *testing.T) {
	choices(`@ combobox "Fruit`, `@ combobox "Basket`).and(tasks{
		"read": {
			shows(`[readonly] ="Grape"`, `="Grape, Lemon"`, `[empty] placeholder="Choose a room"`, `"-1,234.50"`, `"$80" [struck]`),
			omits("has only", "shows only"),
		},
		"long list": {click(`@ combobox "Room`), shows("of about 300 rows")},
		"virtual options": {
			choose(`@ combobox "Depot`, "Depot 45"),
			holds("depot()", `"Depot 45"`),
			choose(`@ combobox "Depot`, "Depot 2"),
			holds("depot()", `"Depot 2"`),
		},
		"search": {choose(`@ combobox "Room`, "Room 250"), holds("room()", `"Room 250"`), shows(`="Room 250"`)},
		"suggestions": {
			fill(`@ combobox "Search`, "app"), says("Pineapple"), click(`@ clickable "Pineapple"`), holds("search()", `"Pineapple"`),
		},
		"number":      {fill(`@ spinbutton "Count`, "7"), holds("count()", "7"), shows(`[filled] ="7"`)},
		"date":        {do("fill", `@ textbox "Day`, "--value", "2026-03-14", "--submit"), holds("day()", `"2026-03-14"`)},
		"hover menu":  {do("hover", `@ button "Actions"`), says("Archive"), click(`@ menuitem "Archive"`), holds("command()", `"Archive"`)},
		"dialog":      {click(`@ button "Delete"`), says("Delete the order?"), click(`@ button "OK"`), holds("deleted()", "true")},
		"pages#paged": {do("extract", "table", "--next", `@ button "Next Page"`), says(`"Item 11"`, `"Item 25"`), omits("warning")},
		"virtual table#virtual": {
			shows("of about 5000 rows"), do("extract", "table"), says("not all rows"), do("extract", "list"), says("not all rows"),
			extracts("Item", 500, "list", "--scroll"), says("raise --max-rows"),
		},
	}).run(t, "antd")
}

func TestRadix(t *testing.T) {
	tasks{
		"read":     {shows(`combobox "Fruit" ="Grape"`), omits("@warning")},
		"select":   {choose(`@ combobox "Fruit"`, "Pear"), holds("fruit()", `"Pear"`), shows(`"Fruit" ="Pear"`)},
		"checkbox": {click(`@ checkbox "Agree"`), says("[checked]"), holds("agreed()", "true")},
		"tabs":     {click(`@ tab "Closed"`), says("Closed orders"), holds("tab()", `"Closed"`)},
		"hover menu": {
			do("hover", `@ button "Products"`), says(`link "Kettles"`), click(`@ link "Kettles"`), holds("command()", `"Kettles"`),
		},
		"submenu": {
			click(`@ button "File"`), do("hover", `@ menuitem "Export"`), says(`"PDF"`), click(`@ menuitem "PDF"`), holds("command()", `"PDF"`),
		},
		"dialog": {
			click(`@ button "Rename"`), fill(`@ textbox "Title"`, "Final"), click(`@ button "Done"`), holds("title()", `"Final"`),
		},
	}.run(t, "radix")
}

func TestReactSelect(t *testing.T) {
	choices(`@ combobox "Fruit"`, `@ combobox "Basket"`).and(tasks{
		"read": {
			shows(`"Fruit" ="Grape"`, `"Basket" ="Grape, Lemon"`, `"Search" [empty] placeholder="Select..."`, `"Plain" [readonly] ="Pear"`),
		},
		"suggestions": {
			fill(`@ combobox "Search"`, "app"), says(`option "Pineapple"`), click(`@ option "Pineapple"`), holds("search()", `"Pineapple"`),
		},
		"select by search": {choose(`@ combobox "Search"`, "Lemon"), holds("search()", `"Lemon"`)},
		"without search":   {choose(`@ combobox "Plain"`, "Apple"), holds("plain()", `"Apple"`)},
	}).run(t, "reactselect")
}

func TestMasks(t *testing.T) {
	tasks{
		"phone":         {fill(`@ textbox "Phone"`, "4155550123"), holds("phone()", `"4155550123"`), shows(`="+1 (415) 555-0123"`)},
		"long phone":    {refused("fill", `@ textbox "Phone"`, "--value", "415555012345")},
		"date":          {fill(`@ textbox "Day"`, "01122026"), holds("day()", `"01/12/2026"`)},
		"shifted date":  {refused("fill", `@ textbox "Day"`, "--value", "1/12/2026")},
		"amount":        {fill(`@ textbox "Amount"`, "1234.5"), holds("amount()", "1234.5"), shows(`[filled] ="$1,234.5"`)},
		"decimal comma": {refused("fill", `@ textbox "Amount"`, "--value", "12,50")},
	}.run(t, "masks")
}

func TestCodeBoxes(t *testing.T) {
	tasks{
		"one input":  {fill(`@ textbox "Code"`, "493817"), holds("code()", `"493817"`)},
		"too long":   {refused("fill", `@ textbox "Code"`, "--value", "49381726")},
		"six inputs": {fill(`@ textbox "Character 1`, "493817"), holds("boxes()", `"493817"`)},
	}.run(t, "otp")
}

func TestFlatpickr(t *testing.T) {
	tasks{
		"pick": {
			click(`@ textbox "Arrival"`), click(`@ clickable "March 14, 2026"`), says("2026-03-14"), holds("arrival()", `"2026-03-14"`),
		},
		"read-only": {refused("fill", `@ textbox "Arrival"`, "--value", "2026-03-14"), holds("arrival()", `"2026-03-10"`)},
		"type":      {do("fill", `@ textbox "Departure"`, "--value", "2026-04-02", "--submit"), holds("departure()", `"2026-04-02"`)},
	}.run(t, "flatpickr")
}

func TestSliders(t *testing.T) {
	tasks{
		"MUI":        {fill(`slider "MUI"`, "70"), holds("mui()", "70"), refused("fill", `slider "MUI"`, "--value", "75")},
		"Ant Design": {fill(`slider "Most"`, "85"), fill(`slider "Least"`, "3"), holds("ant()", "[3,85]")},
		"Radix":      {fill(`slider "Radix"`, "0.15"), holds("radix()", "0.15")},
		"React Aria": {fill(`slider "Aria"`, "42"), holds("aria()", "42")},
		"noUiSlider": {fill(`slider "Price"`, "3333"), holds("price()", "3333")},
	}.run(t, "sliders")
}

func TestSplitDates(t *testing.T) {
	tasks{
		"MUI": {
			fill(
				`group "Arrival"`,
				"2026-03-14",
			),
			holds("mui()", `"2026-03-14"`),
			fill(`group "Arrival"`, "2028-02-29"),
			holds("mui()", `"2028-02-29"`),
		},
		"React Aria": {fill(`group "Departure"`, "2026-12-01T15:07"), holds("aria()", `"2026-12-01T15:07:00"`)},
	}.run(t, "dates")
}
