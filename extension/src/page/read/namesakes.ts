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
  for (const { depth, items } of lines) {
    for (const item of items) {
      if (wanted.has(item)) signs.set(item, { container: containers[depth - 1] ?? "", heading, text });
      else if (item.role === "heading") heading = text = item.name ?? heading;
      else if (!item.role && !item.states && /\p{L}/u.test(item.name ?? "")) text = item.name ?? "";
    }
    // A name says more than a role, so a table in a named region is in that region.
    const outer = containers[depth - 1];
    containers[depth] = items[0]?.name || outer || (items[0]?.role ?? "");
  }
  return signs;
}

function extend(item: Item, sign: string): void {
  if (sign && sign !== item.context) item.context = `${item.context ?? ""} ${clip(sign, MAX_SIGN)}`.trim();
}

const byContext = (group: Item[]): Item[][] =>
  [...Map.groupBy(group, (item) => item.context).values()].filter((alike) => alike.length > 1);

/** Numbers hold for the whole page only, so a capture of a part gives none. */
export function tellApart(groups: Item[][], lines: Line[], isWhole: boolean): void {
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
    for (const [i, item] of group.entries()) if (isWhole && !item.context) extend(item, `#${i + 1}`);
  }
}
