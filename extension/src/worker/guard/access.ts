// Which session may do what to which tab. These rules hold even against a daemon that misbehaves.

import type { TabKind } from "../../protocol.gen";
import { ignore, noSuchTab, Refused } from "../refusal";
import type { Session } from "../session/sessions";

export type Need = "read" | "act";

/** How a tab relates to a session. Undefined means that the session may not know of it. */
export function kindOf(session: Session, tab: chrome.tabs.Tab): TabKind | undefined {
  if (tab.id === undefined || (tab.pendingUrl ?? tab.url)?.startsWith(location.origin)) return undefined;
  const holder = session.sessions.holding(tab.id) ?? session.sessions.inWindow(tab.windowId);
  if (!holder) return "user";
  return holder === session ? (session.tabs[tab.id] ?? "stray") : undefined;
}

export async function knownTab(session: Session, tabId: number): Promise<chrome.tabs.Tab> {
  const tab = await chrome.tabs.get(tabId).catch(ignore);
  if (!tab || !kindOf(session, tab)) throw noSuchTab(tabId);
  return tab;
}

export async function checkAccess(session: Session, tabId: number, need: Need): Promise<void> {
  if (session.claims(tabId)) return;
  const kind = kindOf(session, await knownTab(session, tabId));
  const mayReadUserTabs = !session.isRemote && ["host", "sandbox"].includes(session.principal);
  if (need === "read" && kind === "user" && mayReadUserTabs) return;
  const hint = `borrow it with \`bsk tab borrow ${tabId}\`, or open the page with \`bsk tab create --url\``;
  throw new Refused("permission_denied", "agent_window_scope", `the session has not claimed tab ${tabId}`, hint);
}

/** Whether a session may be in a tab that shows this address. */
export function isWebPage(url: string): boolean {
  return /^(https?:|blob:https?:|about:blank([?#]|$)|chrome-error:|$)/.test(url);
}

export function restrictedUrl(): Refused {
  const message = "sessions are kept out of the browser's own pages, extension pages and local files";
  return new Refused("permission_denied", "restricted_tab_url", message, "use an http or https page");
}
