// Who is working and who is held, as the popup and the person's page both show it.

import { describeHold, showControls } from "./controls";
import { ask, describeSession, make, part, say, showRows, when } from "./page";
import type { LinkStatus, State } from "./state";

const STATUS: Record<LinkStatus["state"], [headline: string, advice: string]> = {
  connected: ["Connected", ""],
  waiting: ["Not connected", "Run “bsk daemon start” in a terminal."],
  unpaired: ["Not connected", "Run “bsk daemon pair” where your agents are, and paste its link into bsk’s popup."],
  mismatch: ["Versions differ", "Run “bsk extension install”, then reload this extension."],
  impostor: ["Refused a stranger", "Another program is on bsk’s port. Run “bsk daemon start --port 0”."],
};

function sessionCard(): HTMLElement {
  const facts = { principal: "Runs as", site: "Site", activity: "Last action", borrowed: "Borrowed" };
  const rows = Object.entries(facts).flatMap(([name, label]) => [make("dt", "", label), make("dd", name)]);
  const buttons = [make("button", "stop"), make("button", "takeover"), make("button", "show", "Show")];
  const held = Object.assign(make("p", "held"), { role: "status" });
  // The buttons come before all that changes as the agent works, so that they stay under the pointer.
  return make(
    "li",
    "card",
    make("h3", "name"),
    make("div", "row controls", ...buttons),
    held,
    make("q", "task"),
    make("dl", "", ...rows),
  );
}

function notice(button: string): () => HTMLElement {
  return () => make("li", "notice", Object.assign(make("p", ""), { role: "status" }), make("button", "", button));
}

function showHolds({ holds, sessions }: State): void {
  const pause = holds.find(({ principal, resumable }) => !principal && resumable);
  const button = part("#pause");
  say("#pause", document, pause ? "Resume all agents" : "Pause all agents");
  button.dataset.control = pause ? "resume-all" : "pause";
  // The second click of a double click must not undo the first.
  button.onclick = (event) => event.detail < 2 && ask(pause ? { kind: "resume", hold: pause.id } : { kind: "pause" });

  // A session's card speaks for its own hold.
  const others = holds.filter((hold) => !sessions.some(({ held }) => held?.id === hold.id));
  showRows(part("#holds"), notice("Resume"), others, (row, hold) => {
    say("p", row, describeHold(hold));
    part("button", row).hidden = !hold.resumable || hold === pause;
    part("button", row).onclick = () => ask({ kind: "resume", hold: hold.id });
  });
}

export function showWorking(state: State): void {
  const [headline, advice] = STATUS[state.link.state];
  say("#status", document, headline);
  part("#status").dataset.state = state.link.state;
  say("#advice", document, advice);
  showHolds(state);
  showRows(part("#silenced"), notice("Let it ask again"), state.silenced, (row, { id, until }) => {
    say("p", row, `Too many questions from ${id} got no yes, so it cannot ask you again until ${when(until)}.`);
    part("button", row).onclick = () => ask({ kind: "letAsk", asker: id });
  });
  showRows(part("#sessions"), sessionCard, state.sessions, (row, session) => {
    part(".show", row).onclick = () => ask({ kind: "show", session: session.id });
    describeSession(row, session);
    say(".task", row, session.task);
    showControls(row, session);
  });
  part("#none").hidden = state.sessions.length > 0;
}
