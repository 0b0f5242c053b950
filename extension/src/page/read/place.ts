// Puts a control and its content into the outline.

import type { Item, Line } from "../../protocol.gen";
import type { Lines } from "./lines";
import { STRUCK } from "./marks";
import { MAX_CLICKABLE_NAME } from "./names";
import { isSaidIn, withoutRepeats } from "./repeats";

/** Adds a control, with as much of its content as its name does not already say. */
export function place(out: Lines, item: Item, inner: Line[]): void {
  const items = inner.flatMap((line) => line.items);
  const text = items.flatMap((part) => (part.role === "img" ? [] : (part.name ?? []))).join(" ");
  const name = item.name ?? "";
  if (/[\p{L}\p{N}]/u.test(text)) item.guess = undefined;
  const unmarked = text.includes(STRUCK) && !name.includes(STRUCK) && !item.states?.includes("struck");
  const unsaid = text !== name && text !== "" && (unmarked || !isSaidIn(name, text));
  const long = text.length > MAX_CLICKABLE_NAME || items.some((part) => part.states);
  if (items.some((part) => part.node) || inner.some((line) => line.frame) || (unsaid && long)) {
    out.adopt(item, withoutRepeats(inner, name));
    return;
  }
  const more = item.role === "listitem" && text.startsWith(`${name} `) ? text.slice(name.length + 1) : text;
  if (unsaid) item.value = item.value ? `${item.value} ${more}` : more;
  if (item.role === "link" || item.role === "clickable") out.addInline(item);
  else out.addBlock(item);
}
