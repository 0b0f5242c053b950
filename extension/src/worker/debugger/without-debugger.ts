// Work in a page that needs no debugger, for when the session is kept out or has ended.

import { sleep, within } from "../../time";
import { messageOf, Refused } from "../refusal";
import type { Session } from "../session/sessions";

const WAIT_MS = 2000;
const ATTEMPTS = 3;

/** Runs func in the extension's world of the main frame or of all, and returns what answered in time. */
export async function inPage<Args extends unknown[], Result>(
  target: { tabId: number; allFrames?: boolean },
  func: (...args: Args) => Result,
  ...args: Args
): Promise<Awaited<Result>[]> {
  const results = await within(
    WAIT_MS,
    chrome.scripting.executeScript({ target, func, args, injectImmediately: true }),
  );
  return (results ?? []).map(({ result }) => result as Awaited<Result>);
}

function callPageScript(name: string): unknown {
  return (globalThis as { bskPage?: { invoke(name: string): unknown } }).bskPage?.invoke(name);
}

/** Undoes something of the page script's, in every frame that has it, and returns their answers as JSON. */
export function tidyPage(tabId: number, what: "unhighlight" | "clearSecrets"): Promise<unknown[]> {
  return inPage({ tabId, allFrames: true }, callPageScript, what);
}

/** Returns the tabs that had any. */
export async function clearSecrets({ tabIds }: Session): Promise<number[]> {
  const answers = await Promise.all(tabIds.map((tabId) => tidyPage(tabId, "clearSecrets")));
  return tabIds.filter((_, index) => answers[index]?.includes("true"));
}

/** Runs in the page. Returns the ids of the extensions whose frames it found. */
function findFrames(remove: boolean): string[] {
  const found: string[] = [];
  const search = (root: Document | ShadowRoot): void => {
    for (const element of root.querySelectorAll<HTMLElement>("*")) {
      const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (shadow) search(shadow);
      if (!(element instanceof HTMLIFrameElement) || !element.src.startsWith("chrome-extension:")) continue;
      found.push(new URL(element.src).host);
      if (remove) element.remove();
    }
  };
  search(document);
  return found;
}

/**
 * Runs attach. Chrome keeps our debugger out of a page that holds a frame of another extension, such
 * as a password manager's menu. In a claimed tab, those frames are removed.
 */
export async function despiteForeignFrames(tabId: number, claimed: boolean, attach: () => unknown): Promise<unknown> {
  const culprits = new Set<string>();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      return await attach();
    } catch (error) {
      if (!/different extension/i.test(messageOf(error))) throw error;
    }
    for (const id of (await inPage({ tabId, allFrames: true }, findFrames, claimed)).flat()) if (id) culprits.add(id);
    // The browser learns a moment later that a frame has gone.
    await sleep(100 * (attempt + 1));
  }
  const who = culprits.size > 0 ? `the extension ${[...culprits].join(", ")}` : "another extension";
  const message = `${who} has a frame in this page, and the browser then keeps bsk out`;
  const hint = "run `bsk request-help`: the person can close it, or switch that extension off for the site";
  throw new Refused("cdp_failed", "foreign_extension_frame", message, hint);
}
