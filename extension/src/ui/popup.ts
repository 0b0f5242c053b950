import { showControls } from "./controls";
import { ask, describeSession, follow, part, showRows } from "./page";
import { renderPaired } from "./pairing";
import type { LinkStatus, State } from "./state";

const STATUS: Record<LinkStatus["state"], [headline: string, advice: string]> = {
  connected: ["Connected", ""],
  waiting: ["Not connected", "Run “bsk daemon start” in a terminal."],
  unpaired: ["Not connected", "Run “bsk daemon pair” where your agents are, and paste its link below."],
  mismatch: ["Versions differ", "Run “bsk extension install”, then reload this extension."],
  impostor: ["Refused a stranger", "Another program is on bsk’s port. Run “bsk daemon start --port 0”."],
};

const label = part<HTMLInputElement>("#label");
const confirmBorrow = part<HTMLInputElement>("#confirm-borrow");
const allowHelp = part<HTMLInputElement>("#allow-help");

function renderPrompts(prompts: State["prompts"]): void {
  const place = part("#prompts");
  const ids = prompts.map(({ id }) => id).join();
  if (place.dataset.ids === ids) return;
  place.dataset.ids = ids;
  place.replaceChildren();
  for (const { id, title } of prompts) {
    const button = Object.assign(document.createElement("button"), {
      className: "agree",
      textContent: `Waiting for you: ${title}`,
    });
    button.onclick = () => ask({ kind: "showPrompt", id });
    place.append(button);
  }
}

function render(state: State): void {
  const [headline, advice] = STATUS[state.link.state];
  part("#status").textContent = headline;
  part("#status").dataset.state = state.link.state;
  part("#advice").textContent = advice;
  part("#instance").textContent = state.instanceId;
  if (document.activeElement !== label) label.value = state.label;
  renderPaired(state.paired);
  renderPrompts(state.prompts);
  confirmBorrow.checked = state.preferences.confirmBorrow;
  allowHelp.checked = state.preferences.allowHelp;

  showRows("#sessions", "#session", state.sessions, (row, session) => {
    part(".show", row).onclick = () => ask({ kind: "show", session: session.id });
    describeSession(row, session);
    showControls(row, session);
  });
  part("#none").hidden = state.sessions.length > 0;
}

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
