// Which elements the items of a capture came from, so that a target can name one that has no ref.

import type { Item, Line, Printed } from "../../protocol.gen";
import { numbering } from "../nodes";
import { Stopped } from "../obstacle";

let noting: WeakMap<Item, Element[]> | undefined;
/** The last capture that was asked for its sources. Its lines are numbered on from those of the one before. */
let kept = { first: 0, lines: [] as Line[], sources: new WeakMap<Item, Element[]>() };

export function isNotingSources(): boolean {
  return noting !== undefined;
}

export function noteSource(item: Item, from: Element | Set<Element>): Item {
  noting?.set(item, from instanceof Set ? [...from] : [from]);
  return item;
}

export function withSources<Captured extends { lines: Line[] }>(capture: () => Captured): Captured {
  const sources = new WeakMap<Item, Element[]>();
  noting = sources;
  try {
    const captured = capture();
    const { document } = numbering();
    kept = { first: kept.first + kept.lines.length, lines: captured.lines, sources };
    for (const [i, line] of kept.lines.entries()) line.source = { document, line: kept.first + i };
    return captured;
  } finally {
    noting = undefined;
  }
}

export function sourceOf(place: Printed): { item: Item; elements: Element[] } {
  const item = kept.lines[place.line - kept.first]?.items[place.item];
  if (!item || place.document !== numbering().document) throw new Stopped("document_gone", "the page changed");
  return { item, elements: (kept.sources.get(item) ?? []).filter((element) => element.isConnected) };
}
