// Sends of a capture only the lines that the daemon does not have from an earlier one.

import type { Item, Line, Outline, Reuse } from "../../protocol.gen";

interface Edition {
  number: number;
  places: Map<Line, number>;
  /** The items that have been changed since it was sent. */
  amended: Set<Item>;
}

/** The one that the daemon has last named, and the latest, which it may never get. */
let editions: Edition[] = [];
/** It begins at random, so that no other document has the same. */
let count = Math.floor(Math.random() * 2 ** 40);

export function forgetEditions(): void {
  editions = [];
}

/** Sets a property of an item that may have been sent. */
export function amend<Key extends keyof Item>(item: Item, key: Key, value: Item[Key]): void {
  if (item[key] === value) return;
  item[key] = value;
  for (const { amended } of editions) amended.add(item);
}

/** Whether these are the very lines of the latest edition. */
export function isLatest(lines: Line[]): boolean {
  const places = editions.at(-1)?.places;
  return places?.size === lines.length && lines.every((line, i) => places.get(line) === i);
}

export function nextEdition(all: Line[], since: number | undefined): Pick<Outline, "edition" | "lines" | "reused"> {
  const base = editions.find(({ number }) => number === since);
  const [lines, reused, places]: [Line[], Reuse[], Map<Line, number>] = [[], [], new Map()];
  for (const [i, line] of all.entries()) {
    places.set(line, i);
    const [from, last] = [base?.places.get(line), reused.at(-1)];
    if (from === undefined || (base?.amended.size && line.items.some((item) => base.amended.has(item))))
      lines.push(line);
    else if (last?.at === lines.length && last.from + last.count === from) last.count++;
    else reused.push({ at: lines.length, from, count: 1 });
  }
  editions = [...(base ? [base] : []), { number: ++count, places, amended: new Set() }];
  return { edition: count, lines, reused };
}
