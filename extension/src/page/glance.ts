// Looks into a frame from its parent. In a tab with very many frames the browser takes milliseconds over each call, so
// a picture cannot afford to visit those that plainly need no cover.

import { parseMarkup } from "./masking/findings";

const MAX_ELEMENTS = 200;
/** What these show is not in their markup. */
const OPAQUE = "form, input, textarea, select, iframe, frame, object, embed";

function hasShadow(element: Element): boolean {
  return (
    element.namespaceURI === "http://www.w3.org/1999/xhtml" &&
    chrome.dom.openOrClosedShadowRoot(element as HTMLElement) !== null
  );
}

/** Returns a copy of a small frame of this origin, if its markup says all that it shows. */
export function copyOfFrame(owner: Element): Document | undefined {
  try {
    const { contentDocument: page, contentWindow } = owner as HTMLIFrameElement;
    if (page?.contentType !== "text/html" || contentWindow?.origin !== origin || origin === "null") return undefined;
    const elements = page.querySelectorAll("*");
    if (elements.length > MAX_ELEMENTS || page.querySelector(OPAQUE) || [...elements].some(hasShadow)) return undefined;
    return parseMarkup(page.documentElement.outerHTML);
  } catch {
    return undefined; // a world from the debugger cannot look for shadow roots
  }
}
