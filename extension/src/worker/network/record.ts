// Puts a tab's network events into a capture. What is kept has no credential in a header, and no secret that is known by then.

import type { DebugBody, DebugRequest } from "../../protocol.gen";
import type { Attachment } from "../debugger/attachment";
import { HTTP } from "../debugger/source";
import { maskKnown } from "../masking/bodies";
import { credentialsIn, maskedHeaders } from "../masking/headers";
import { ignore } from "../refusal";
import type { Session } from "../session/sessions";
import {
  type Answered,
  type Headers,
  headerOf,
  isHandedOver,
  type NetworkEvent,
  requestText,
  responseText,
  senderOf,
  shapeOf,
  UNREAD_MS,
  unreadText,
} from "./events";
import type { Entry, Run, Side } from "./run";

/** A longer address is left out whole: half a secret could not be recognised. */
const MAX_URL = 8192;
const HAS_DATA = /^(Document|XHR|Fetch|Ping|Other)$/;
const PHASES = { dns_ms: "dns", connect_ms: "connect", ssl_ms: "ssl", send_ms: "send" };

const omitted = (reason: string): DebugBody => ({ state: "omitted", reason });
const NOT_KEPT: DebugBody = {
  state: "unavailable",
  reason: "the browser did not keep it: it has megabytes, is a file, or its page has gone",
};
const BY_THE_PERSON = omitted("the person was using the tab");

function timingOf({ timing }: Answered): DebugRequest["timing"] {
  const between = (start: string, end: string): number[] => {
    const [from = -1, to = -1] = [timing?.[start], timing?.[end]];
    return from >= 0 && to >= from ? [Math.round((to - from) * 10) / 10] : [];
  };
  const phases = Object.entries(PHASES).map(([key, phase]) => [key, ...between(`${phase}Start`, `${phase}End`)]);
  phases.push(["wait_ms", ...between("sendEnd", "receiveHeadersEnd")]);
  return Object.fromEntries(phases.filter((phase) => phase.length === 2));
}

export class Recording {
  constructor(
    private readonly session: Session,
    private readonly run: Run,
    private readonly tab: Attachment,
    /** The DevTools session that the event came from. */
    private readonly target: string | undefined,
  ) {}

  onEvent(method: string, event: NetworkEvent): void {
    const entry = this.run.open.get(event.requestId);
    if (method === "Network.requestWillBeSent") {
      if (entry && event.redirectResponse) this.onAnswer(entry, event.redirectResponse);
      if (entry && event.redirectResponse) this.end(entry, event, "redirected", { state: "empty" });
      this.onRequest(event);
    } else if (entry && method === "Network.responseReceived" && event.response) {
      this.onAnswer(entry, event.response);
      if (/no-store/i.test(headerOf(event.response.headers, "cache-control") ?? ""))
        entry.unstored = shapeOf(event.response);
      // The browser tells of no end where there is nothing to read.
      if (event.response.status === 204) this.end(entry, event, "complete", { state: "empty" });
    } else if (entry && method === "Network.loadingFailed") {
      this.end(entry, event, "failed", { state: "unavailable", reason: "the request failed" });
    } else if (entry && method === "Network.loadingFinished") {
      this.end(entry, event, "complete", { state: "pending" });
      this.readAnswer(entry, event.requestId);
    } else if (method === "Network.requestWillBeSentExtraInfo") {
      this.session.secrets.learn(credentialsIn(event.headers ?? {})); // the browser's own, which are not kept
    } else if (entry && method === "Network.dataReceived") {
      entry.hadData = true;
      this.awaitUnread(entry, event);
    }
  }

  /** The browser reads an answer to its end by itself, unless that may not be stored. If the page does not, no end is told. */
  private awaitUnread(entry: Entry, event: NetworkEvent): void {
    const { unstored } = entry;
    if (!unstored) return;
    clearTimeout(entry.timer);
    entry.timer = setTimeout(async () => {
      const isOpen = (): boolean => this.run.open.get(event.requestId) === entry;
      const reading = isOpen() ? unreadText(this.tab, this.target, event.requestId, unstored) : undefined;
      const text = await reading?.catch(ignore);
      if (text === undefined || !isOpen()) return;
      this.end(entry, { ...event, encodedDataLength: undefined }, "complete", { state: "pending" });
      this.readBody(entry, "response_body", async () => text || undefined);
    }, UNREAD_MS);
  }

  private readAnswer(entry: Entry, requestId: string): void {
    const mime = headerOf(entry.request.response_headers, "content-type") ?? "";
    this.readBody(entry, "response_body", async () => {
      const text = await responseText(this.tab, this.target, requestId, mime);
      if (text === "" && entry.hadData) throw new Error("the body was not kept");
      return text;
    });
  }

  private shown(headers: Headers): Headers {
    return this.session.secrets.maskForeign(maskedHeaders(headers)) as Headers;
  }

  private onRequest(event: NetworkEvent): void {
    const { session, tab, run } = this;
    const { requestId, request, type, timestamp = 0 } = event;
    if (!request || !HTTP.test(request.url)) return;
    session.secrets.learn(credentialsIn(request.headers));
    const isPersons = isHandedOver(session, tab);
    const whole = request.url.length > MAX_URL ? `${URL.parse(request.url)?.origin}/…` : request.url;
    const described = {
      started_at: Date.now(),
      method: request.method,
      url: maskKnown(session, isPersons ? whole.replace(/\?.*/, "?…") : whole),
      state: "pending",
      resource_type: type,
      request_headers: isPersons ? undefined : this.shown(request.headers),
      request_body: isPersons ? BY_THE_PERSON : { state: request.hasPostData ? "pending" : "empty" },
      response_body: { state: "pending" },
    };
    const entry = run.add(requestId, described, senderOf(tab, event), timestamp);
    const mime = headerOf(request.headers, "content-type") ?? "";
    if (request.hasPostData)
      this.readBody(
        entry,
        "request_body",
        async () => request.postData ?? requestText(tab, this.target, requestId, mime),
      );
  }

  private onAnswer(entry: Entry, answer: Answered): void {
    const { status, mimeType: mime_type, headers } = answer;
    const response_headers = entry.request.request_headers && this.shown(headers);
    this.run.update(entry, { status, mime_type, response_headers, timing: timingOf(answer) });
  }

  private end(entry: Entry, event: NetworkEvent, state: string, response_body: DebugBody): void {
    const { requestId, timestamp = entry.began, encodedDataLength: transfer_bytes, errorText: error } = event;
    const duration_ms = Math.max(Math.round((timestamp - entry.began) * 1000), 0);
    this.run.open.delete(requestId);
    this.run.update(entry, { state, duration_ms, transfer_bytes, error, response_body });
  }

  private readBody(entry: Entry, side: Side, read: () => Promise<string | undefined>): void {
    const { session, run } = this;
    const leave = (body: DebugBody): void => run.update(entry, { [side]: body });
    const keep = (text: string | undefined): void =>
      text === undefined ? leave(omitted("it is binary")) : run.setBody(entry, side, maskKnown(session, text));
    if (!entry.request.request_headers) leave(BY_THE_PERSON);
    else if (!HAS_DATA.test(entry.request.resource_type ?? "")) leave(omitted("it is a script, a style or media"));
    else entry.read = Promise.all([entry.read, read().then(keep, () => leave(NOT_KEPT))]);
  }
}
