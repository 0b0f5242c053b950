// A frame that was there before its site was denied goes on opening dialogs and sending requests. The daemon must
// know of both, and may not know what they say.

import type { Attachment } from "../debugger/attachment";
import { ownSource } from "../debugger/source";
import { denies } from "../rules/match";

const HIDDEN = "(hidden by policy)";

interface FrameEvent {
  frameId?: string;
  url?: string;
  documentURL?: string;
  type?: string;
  request?: { url: string };
}

function isDenied(tab: Attachment, frameId: string | undefined, url = ""): boolean {
  const { session } = tab;
  if (!session) return false;
  const source = ownSource({ url, origin: tab.worlds.originOf(frameId) });
  if (source) return denies(session, source);
  // Nothing can be asked of a frame under a dialog, so one without an origin may be any site's.
  return frameId !== tab.frameId && session.rules?.strict === true && denies(session, null);
}

/** Returns the event without what a denied site wrote in it. */
export function withoutDeniedText(tab: Attachment, method: string, params: unknown): unknown {
  const event = params as FrameEvent;
  if (method === "Page.javascriptDialogOpening" && isDenied(tab, event.frameId, event.url)) {
    return { ...event, url: "", message: HIDDEN, defaultPrompt: "" };
  }
  // For a navigation, documentURL is where it goes, and the daemon tells of its refusal.
  if (event?.request && event.type !== "Document" && isDenied(tab, event.frameId, event.documentURL)) {
    return { ...event, request: { ...event.request, url: `${URL.parse(event.request.url)?.origin}/` } };
  }
  return params;
}
