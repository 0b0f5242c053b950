import type { Element as Described, Locator } from "../../protocol.gen";
import { addressOf, itemOf, pinOf } from "../nodes";
import { nameOf } from "../read/names";
import { isSensitive } from "../sensitive";
import { controlOf } from "./control";

/** Describes the target of an action to the daemon, which decides whether it may go ahead. */
export function describe(element: Element, named: Locator = {}): Described {
  const [part, control] = [pinOf(named, element)?.item, controlOf(element)];
  // A list item or a cell has no name, and its text may say "Delete".
  if (part?.name && !control.name?.includes(part.name)) control.name = `${part.name} ${control.name}`.trim();
  if (part && !control.name) control.name = nameOf(element, "clickable");
  const lasting = { origin, destination: addressOf(element), sensitive: isSensitive(element) };
  return { ...itemOf(element), ...part, url: location.href, control, ...lasting };
}
