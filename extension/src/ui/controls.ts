// The buttons with which the person holds a session, and what they say about it.

import type { HoldKind } from "../protocol.gen";
import { ask, part } from "./page";
import type { Control, HoldView, SessionView } from "./state";

const HOLDS: Record<HoldKind, string> = {
  stop: "Stopped.",
  takeover: "You have taken over.",
  debugger: "Paused, because you cancelled the debugging bar.",
  pause: "Paused.",
};

export function describeHold({ how, principal, resumable }: HoldView): string {
  const who = principal ? `Agents of ${principal} can do nothing` : "No agent can do anything";
  if (!resumable) return `${HOLDS.pause} ${who} until they are resumed on that server.`;
  return `${HOLDS[how] ?? HOLDS.pause} ${who} in this browser until you resume.`;
}

function setButton(root: ParentNode, name: string, label: string, session: string, control: Control): void {
  const button = part(name, root);
  if (button.textContent !== label) button.textContent = label;
  button.dataset.control = control;
  // The second click of a double click must not undo the hold of the first, or end the session.
  const holds = control === "stop" || control === "takeover";
  button.onclick = (event) => (holds || event.detail < 2) && ask({ kind: "control", session, control });
}

/** The same two buttons change their meaning, so that the keyboard's focus stays on them. */
export function showControls(root: ParentNode, session: SessionView): void {
  const { id, held, borrowed } = session;
  // A server can lift its own hold at any time, so the person must still be able to place theirs.
  if (held?.resumable) {
    setButton(root, ".stop", "End session", id, "end");
    setButton(root, ".takeover", held.principal ? "Resume" : "Resume all agents", id, "resume");
  } else {
    setButton(root, ".stop", "Stop", id, "stop");
    setButton(root, ".takeover", "Take over", id, "takeover");
  }
  part(".held", root).textContent = held ? describeHold(held) : "";
  part(".held", root).hidden = !held;
  part(".borrowed", root).textContent = borrowed.map((title) => `“${title}”`).join(", ") || "no tab";
}
