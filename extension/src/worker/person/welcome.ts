// The first time that a dedicated profile is seen, a page says what it is for.

import { HEADLESS } from "../../headless";
import { type Settings, writtenConfig } from "../settings";

export async function welcome(settings: Settings): Promise<void> {
  if (HEADLESS || (await settings.value).welcomed) return;
  if (!(await writtenConfig())?.profile) return;
  const blank = (await chrome.tabs.query({})).find((tab) => (tab.url || tab.pendingUrl) === "chrome://newtab/");
  const page = { url: "welcome.html" };
  await (blank?.id === undefined ? chrome.tabs.create(page) : chrome.tabs.update(blank.id, page));
  await settings.save({ welcomed: true });
}
