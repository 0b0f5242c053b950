// What agents did, newest first.

import type { Entry, EntryKind } from "../protocol.gen";
import { fromTemplate, make, part, say, showRows, when } from "./page";

const PAGE = 25;
const TAGS: Record<EntryKind, string> = { change: "Change", refusal: "Refused", reading: "", note: "" };

function showEntry(row: HTMLElement, entry: Entry): void {
  const { atMs, kind, times, harness, principal, session, site, details = [] } = entry;
  if (row.dataset.shown === JSON.stringify(entry)) return;
  Object.assign(row.dataset, { kind, shown: JSON.stringify(entry) });
  say("time", row, when(atMs));
  say(".tag", row, TAGS[kind]);
  part(".tag", row).className = `tag ${kind}`;
  say(".text", row, times > 1 ? `${entry.text} (${times} times)` : entry.text);
  part(".details", row).replaceChildren(...details.map((detail) => make("li", "", detail)));
  const who = [harness, principal, session && `session ${session}`, !entry.text.includes(site ?? "") && site];
  part(".who", row).replaceChildren(...who.flatMap((text) => (text ? make("bdi", "", text) : [])));
}

/** The choice of filter and the length of the list are kept in root, from one overview to the next. */
export function showHistory(root: HTMLElement, entries: Entry[]): void {
  const { filter = "", length = PAGE } = root.dataset;
  const change = (choice: DOMStringMap): void => {
    Object.assign(root.dataset, choice);
    showHistory(root, entries);
  };
  for (const button of root.querySelectorAll<HTMLElement>(".filters button")) {
    button.ariaPressed = String(button.dataset.filter === filter);
    button.onclick = () => change({ filter: button.dataset.filter, length: String(PAGE) });
  }
  const chosen = entries.filter(({ kind }) => !filter || kind === filter);
  showRows(part(".entries", root), fromTemplate("#entry"), chosen.slice(0, Number(length)), showEntry);
  part(".no-entries", root).hidden = chosen.length > 0;
  part(".more", root).hidden = chosen.length <= Number(length);
  part(".more", root).onclick = () => change({ length: String(Number(length) + 4 * PAGE) });
}
