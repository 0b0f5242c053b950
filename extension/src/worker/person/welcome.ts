// The first time that a dedicated profile is seen, a page says what it is for.

import { HEADLESS } from "../../headless";
import { ignore } from "../refusal";
import { type Settings, writtenConfig } from "../settings";

export async function welcome(settings: Settings): Promise<void> {
  if (HEADLESS || (await settings.value).welcomed) return;
  if (!(await writtenConfig())?.profile) return;
  const blank = (await chrome.tabs.query({})).find((tab) => (tab.url || tab.pendingUrl) === "chrome://newtab/");
  const page = { url: "welcome.html" };
  await (blank?.id === undefined ? chrome.tabs.create(page) : chrome.tabs.update(blank.id, page));
  await settings.save({ welcomed: true });
}

let opening: Promise<unknown> = Promise.resolve();

/**
 * Gives a dedicated browser that has no window a minimised one. When the last one closes, the browser forgets its
 * session cookies and may unload the profile, and that would otherwise be a session's. A Mac's does neither.
 */
export function keepOpen(): Promise<unknown> {
  const open = async (): Promise<void> => {
    if (HEADLESS || (await chrome.windows.getAll()).length > 0 || !(await writtenConfig())?.profile) return;
    if ((await chrome.runtime.getPlatformInfo()).os === "mac") return;
    await chrome.windows.create({ url: "welcome.html", state: "minimized" });
  };
  opening = opening.then(open).catch(ignore);
  return opening;
}
