// Tells the daemon what a server has said to a write that it refused, for the receipt.

import type { Attachment } from "../debugger/attachment";
import type { Attachments } from "../debugger/attachments";
import { maskKnown } from "../masking/bodies";
import { ignore } from "../refusal";
import { denies, isWrite } from "../rules/match";
import {
  type Answered,
  headerOf,
  isHandedOver,
  type NetworkEvent,
  responseText,
  senderOf,
  shapeOf,
  UNREAD_MS,
  unreadText,
} from "./events";

const MAX_WRITES = 256;
const MAX_TEXT = 64 << 10;

interface Write {
  sender: string | null;
  answer?: Answered;
  timer?: ReturnType<typeof setTimeout>;
}

export class Refusals {
  /** Each tab's writes that have not ended. */
  private readonly writes = new WeakMap<Attachment, Map<string, Write>>();

  constructor(attachments: Attachments) {
    attachments.events.subscribe((tab, method, params, target) => {
      if (tab.claimed && method.startsWith("Network.")) this.onEvent(tab, method, params as NetworkEvent, target);
    });
  }

  private onEvent(tab: Attachment, method: string, event: NetworkEvent, target: string | undefined): void {
    const writes = this.writes.get(tab) ?? new Map<string, Write>();
    this.writes.set(tab, writes);
    const { requestId, request, type } = event;
    const write = writes.get(requestId);
    if (method === "Network.requestWillBeSent") {
      writes.delete(requestId);
      if (request && isWrite(request.method) && (type === "XHR" || type === "Fetch"))
        writes.set(requestId, { sender: senderOf(tab, event) });
      for (const old of writes.keys().take(Math.max(writes.size - MAX_WRITES, 0))) writes.delete(old);
    } else if (write && method === "Network.responseReceived") {
      if (event.response && event.response.status >= 400) write.answer = event.response;
      else writes.delete(requestId);
    } else if (write?.answer && method === "Network.dataReceived") {
      const { answer } = write;
      clearTimeout(write.timer);
      write.timer = setTimeout(async () => {
        const text = writes.has(requestId)
          ? await unreadText(tab, target, requestId, shapeOf(answer)).catch(ignore)
          : undefined;
        if (text !== undefined && writes.delete(requestId)) tell(tab, requestId, write.sender, answer, text);
      }, UNREAD_MS);
    } else if (write && (method === "Network.loadingFinished" || method === "Network.loadingFailed")) {
      const { answer } = write;
      writes.delete(requestId);
      if (!answer) return;
      const reading = responseText(tab, target, requestId, answer.mimeType).catch(ignore);
      void reading.then((text = "") => tell(tab, requestId, write.sender, answer, text));
    }
  }
}

function tell(tab: Attachment, requestId: string, sender: string | null, answer: Answered, body: string): void {
  const { session, tabId } = tab;
  if (!session?.claims(tabId)) return;
  // Another site's answer counts as the page's where that site has let the page read it.
  const isShared = headerOf(answer.headers, "access-control-allow-origin") !== undefined;
  const mayRead = !denies(session, sender) && (isShared || !denies(session, answer.url)) && !isHandedOver(session, tab);
  const whole = mayRead ? maskKnown(session, body) : "";
  const cut = whole.length > MAX_TEXT;
  // The ellipsis says that a cookie may have been cut here.
  const text = cut ? `${whole.slice(0, MAX_TEXT)}…` : whole;
  session.emit("write.refused", { tabId, requestId, mime: answer.mimeType, text, cut });
}
