// Opens windows that leave the keyboard where it is.

import { HEADLESS } from "../../headless";
import { ignore } from "../refusal";

/** On a Mac, a window that is shown brings the whole browser to the front, and the browser cannot step back. */
async function wouldTakeFocus(): Promise<boolean> {
  if (HEADLESS || (await chrome.runtime.getPlatformInfo()).os !== "mac") return false;
  return !(await chrome.windows.getLastFocused().catch(ignore))?.focused;
}

export async function openUnfocused(data: chrome.windows.CreateData): Promise<chrome.windows.Window | undefined> {
  if (!(await wouldTakeFocus())) return chrome.windows.create({ ...data, focused: false });
  // The browser takes no size together with this state.
  const { width, height, ...rest } = data;
  const window = await chrome.windows.create({ ...rest, state: "minimized" });
  if (window?.id !== undefined && width) await chrome.windows.update(window.id, { width, height }).catch(ignore);
  return window;
}
