// The browser's list of recently closed tabs, which keeps a tab's history and what was typed in its forms.

import { openUnfocused } from "../person/windows";
import { ignore } from "../refusal";
import type { Origin, Session } from "./sessions";

/** An older window is not the one that has just closed. */
const JUST_CLOSED_S = 10;

/** The tabs that the session's window had as it closed. The browser keeps none of an incognito window. */
export async function closedTabsOf(session: Session): Promise<chrome.tabs.Tab[]> {
  const entries = (await chrome.sessions.getRecentlyClosed().catch(ignore)) ?? [];
  const windows = entries
    .filter(({ lastModified }) => Date.now() / 1000 - lastModified < JUST_CLOSED_S)
    .map(({ window, tab }) => window?.tabs ?? (tab ? [tab] : []));
  const front = chrome.runtime.getURL(`front.html?session=${encodeURIComponent(session.id)}`);
  // The person may have closed the front page before.
  return windows.find((tabs) => tabs.length > 1 && tabs.some(({ url }) => url === front)) ?? windows[0] ?? [];
}

/** Restores a borrowed tab, if it is one of these, and returns its new id. */
export async function revive(closed: chrome.tabs.Tab[], { url, lentIndex }: Origin): Promise<number | undefined> {
  const alike = closed.filter((tab) => tab.url === url);
  const { sessionId } = alike.find(({ index }) => index === lentIndex) ?? alike[0] ?? {};
  const restored = sessionId === undefined ? undefined : await chrome.sessions.restore(sessionId).catch(ignore);
  return (restored?.tab ?? restored?.window?.tabs?.[0])?.id;
}

export async function openAnew(url: string, windowId: number | undefined): Promise<number> {
  if (windowId === undefined) return (await openUnfocused({ url }))?.tabs?.[0]?.id ?? 0;
  return (await chrome.tabs.create({ windowId, url, active: false })).id ?? 0;
}
