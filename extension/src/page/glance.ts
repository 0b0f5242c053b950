// Looks into a frame from its parent. In a tab with very many frames the browser takes milliseconds over each call, so
// a picture cannot afford to visit those that plainly need no cover.

import { parseMarkup } from "./masking/findings";

const MAX_ELEMENTS = 200;
/** What these show is not in their markup. */
const OPAQUE = "form, input, textarea, select, iframe, frame, object, embed";

/** Returns a copy of a small frame of this origin, if its markup says all that it shows. */
export function copyOfFrame(owner: Element): Document | undefined {
  try {
    // Everything is asked of the frame's own objects. A node that this world's functions return takes its classes for good.
    const frame = (owner as HTMLIFrameElement).contentWindow as typeof globalThis | null;
    if (frame?.origin !== origin || origin === "null" || frame.document.contentType !== "text/html") return undefined;
    const elements = frame.document.querySelectorAll("*");
    const isHost = (one: Element) => one instanceof frame.HTMLElement && frame.chrome.dom.openOrClosedShadowRoot(one);
    if (elements.length > MAX_ELEMENTS || frame.document.querySelector(OPAQUE) || [...elements].some(isHost))
      return undefined;
    return parseMarkup(frame.document.documentElement.outerHTML);
  } catch {
    return undefined; // it is another origin's, or this world is from the debugger and cannot look for shadow roots
  }
}
