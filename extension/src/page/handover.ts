// What the page script does for the person's sake: highlights, clearing secrets, and noticing sign-outs.

import { namesAnAccount, type StorageChange, sameClaims } from "../account-keys";
import type { HighlightArgs } from "../protocol.gen";
import { locate } from "./nodes";
import { isSensitive } from "./sensitive";

const highlights: Animation[] = [];
const typedIn = new Set<Element>();

/** An animation changes nothing in the DOM, covers nothing, and ends by itself. */
export function highlight(args: HighlightArgs): Record<string, never> {
  const element = locate(args);
  const ring = { outline: "3px solid #f08c00", outlineOffset: "2px" };
  if (highlights.length === 0) element.scrollIntoView({ block: "center", behavior: "instant" });
  highlights.push(element.animate([ring, ring], args.durationMs));
  return {};
}

export function unhighlight(): void {
  for (const animation of highlights.splice(0)) animation.cancel();
}

export function noteTypedIn(field: Element): void {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  for (const earlier of typedIn) if (!earlier.isConnected) typedIn.delete(earlier);
  typedIn.add(field);
}

/** Empties the password, card and code fields that the agent typed in, and says whether there were any. */
export function clearSecrets(): boolean {
  const secrets = [...typedIn].filter((field) => isSensitive(field) && (field as HTMLInputElement).value !== "");
  for (const field of secrets) {
    (field as HTMLInputElement).value = "";
    // The page's framework keeps a copy, and would put it back.
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  }
  typedIn.clear();
  return secrets.length > 0;
}

/** The browser raises this event only for what other documents do. No value leaves the page. */
export function watchStorage(): void {
  addEventListener("storage", (event) => {
    if (!event.isTrusted || event.storageArea !== localStorage) return;
    if (event.key !== null && !namesAnAccount(event.key)) return;
    if (sameClaims(event.oldValue ?? "", event.newValue ?? "")) return;
    const change: StorageChange = { kind: "accountStorageChanged", source: event.url };
    void globalThis.chrome?.runtime?.sendMessage(change).catch(() => undefined);
  });
}
