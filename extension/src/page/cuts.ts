// The page script shortens texts without knowing what is secret, and half a secret cannot be
// recognised. So it tells how each went on, and those who know mask the half that was kept.

import type { Cut } from "../protocol.gen";

/** How far beyond a cut a text is told. */
export const PAST_CUT = 320;
const MAX_REMEMBERED = 5000;

/** By how what was kept ends. They outlive a call, since a node's name does. */
const cuts = new Map<string, Map<string, Cut>>();
let count = 0;
let clearings = 0;

/** How often they have been forgotten. What was shortened before that must not be sent again. */
export const cutClearings = (): number => clearings;

/** The last letters before an offset in JSON, which stay the same when spaces are tidied. */
function endingAt(json: string, offset: number): string {
  return json
    .slice(Math.max(offset - 40, 0), offset)
    .replace(/\\.|\s/g, "")
    .slice(-12);
}

function endingOf(text: string): string {
  const json = JSON.stringify(text.slice(-40));
  return endingAt(json, json.length - 1);
}

export function noteCut(text: string, at: number): void {
  const kept = text.slice(0, at);
  const rest = text.length > at + PAST_CUT ? `${text.slice(at, at + PAST_CUT)}…` : text.slice(at);
  remember({ kept, rest });
  // A part of the text may have been shortened already.
  const inner = rest.indexOf("…");
  if (inner < 0) return;
  for (const earlier of [...(cuts.get(endingOf(text.slice(0, at + inner)))?.values() ?? [])]) {
    if (text.endsWith(earlier.kept, at + inner)) remember({ kept, rest: rest.slice(0, inner) + earlier.rest });
  }
}

function remember(cut: Cut): void {
  const ending = endingOf(cut.kept);
  const alike = cuts.get(ending) ?? new Map<string, Cut>();
  count -= alike.size;
  cuts.set(ending, alike.set(cut.kept + cut.rest, cut));
  count += alike.size;
}

/** The cuts that show in an answer. */
export function cutsIn(json: string): Cut[] {
  if (count === 0) return [];
  const endings = new Set<string>();
  for (let at = json.indexOf("…"); at >= 0; at = json.indexOf("…", at + 1)) endings.add(endingAt(json, at));
  const shown = [...endings].flatMap((ending) => [...(cuts.get(ending)?.values() ?? [])]);
  if (count > MAX_REMEMBERED) {
    cuts.clear();
    count = 0;
    clearings++;
  }
  return shown;
}
