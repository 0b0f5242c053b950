import { ask, follow, make, part, say, showRows } from "./page";
import { renderPaired } from "./pairing";
import type { State } from "./state";
import { showWorking } from "./working";

const label = part<HTMLInputElement>("#label");
const confirmBorrow = part<HTMLInputElement>("#confirm-borrow");
const allowHelp = part<HTMLInputElement>("#allow-help");

function renderPrompts(prompts: State["prompts"]): void {
  const fresh = () => make("li", "", make("button", "agree", make("span", "")));
  showRows(part("#prompts"), fresh, prompts, (row, { id, title, late }) => {
    say("span", row, `Waiting for you: ${title}`);
    part("button", row).onclick = () => (late ? chrome.runtime.openOptionsPage() : ask({ kind: "showPrompt", id }));
  });
}

function render(state: State): void {
  showWorking(state);
  part("#instance").textContent = state.instanceId;
  if (document.activeElement !== label) label.value = state.label;
  renderPaired(state.paired);
  renderPrompts(state.prompts);
  confirmBorrow.checked = state.preferences.confirmBorrow;
  allowHelp.checked = state.preferences.allowHelp;
}

part("#open").onclick = () => chrome.runtime.openOptionsPage();
part("#rename").onsubmit = async (event) => {
  event.preventDefault();
  await ask({ kind: "rename", label: label.value });
  part("#saved").textContent = "Saved.";
};
label.oninput = () => part("#saved").replaceChildren();
// Each box sends only its own value: the other may still show an older state.
confirmBorrow.onchange = () => ask({ kind: "prefer", preferences: { confirmBorrow: confirmBorrow.checked } });
allowHelp.onchange = () => ask({ kind: "prefer", preferences: { allowHelp: allowHelp.checked } });
follow(render);
