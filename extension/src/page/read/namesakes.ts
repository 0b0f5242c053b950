// Tells apart the controls of one name that no row does: by the part of the page that each is in, by the text
// before it, or at last by its place among them.

import type { Item, Line } from "../../protocol.gen";
import { clip } from "../text";

const MAX_SIGN = 40;

/** What was printed last before a control. */
interface Signs {
  container: string;
  heading: string;
  text: string;
}

function signsOf(lines: Line[], wanted: Set<Item>): Map<Item, Signs> {
  const signs = new Map<Item, Signs>();
  const containers: string[] = [];
  let [heading, text] = ["", ""];
  /** Those since the last heading or wanted control. */
  let texts: string[] = [];
  for (const { depth, items } of lines) {
    for (const item of items) {
      if (!item.role) {
        if (!item.states && item.name) texts.push(item.name);
      } else if (wanted.has(item)) {
        text = texts.findLast((words) => /\p{L}/u.test(words)) ?? text;
        texts = [];
        signs.set(item, { container: containers[depth - 1] ?? "", heading, text });
      } else if (item.role === "heading") {
        heading = text = item.name ?? heading;
        texts = [];
      }
    }
    // A name says more than a role, so a table in a named region is in that region.
    const outer = containers[depth - 1];
    containers[depth] = items[0]?.name || outer || (items[0]?.role ?? "");
  }
  return signs;
}

/** Adds to the contexts of each group. Numbers hold for the whole page only, so a capture of a part gives none. */
export function tellApart(
  groups: Item[][],
  contexts: Map<Item, string | undefined>,
  lines: Line[],
  isWhole: boolean,
): void {
  const extend = (item: Item, sign: string): void => {
    const context = contexts.get(item);
    if (sign && sign !== context) contexts.set(item, `${context ?? ""} ${clip(sign, MAX_SIGN)}`.trim());
  };
  const byContext = (group: Item[]): Item[][] =>
    [...Map.groupBy(group, (item) => contexts.get(item)).values()].filter((alike) => alike.length > 1);
  const unclear = groups.flatMap(byContext);
  const signs = unclear.length > 0 ? signsOf(lines, new Set(unclear.flat())) : undefined;
  for (const group of unclear) {
    const choices = (["container", "heading", "text"] as const).map((kind) =>
      group.map((item) => signs?.get(item)?.[kind] ?? ""),
    );
    const best = choices.reduce((a, b) => (new Set(b).size > new Set(a).size ? b : a));
    if (new Set(best).size > 1) for (const [i, item] of group.entries()) extend(item, best[i] ?? "");
    for (const alike of isWhole ? byContext(group) : [])
      for (const [i, item] of alike.entries()) extend(item, `#${i + 1}`);
    // One without a context could not be named, since a target without one means them all.
    for (const [i, item] of group.entries()) if (isWhole && !contexts.get(item)) extend(item, `#${i + 1}`);
  }
}
