// Sends an agent's GET from a document, to that document's origin alone.

import { MASK } from "../../batch";
import type { FetchAnswer, FetchRequest } from "../../protocol.gen";
import { within } from "../../time";
import type { Attachment } from "../debugger/attachment";
import type { Attachments } from "../debugger/attachments";
import { HTTP } from "../debugger/source";
import { refuseIfNotRun } from "../debugger/world";
import type { Send } from "../guard/dispatch";
import { maskBody } from "../masking/bodies";
import { credentialsIn } from "../masking/headers";
import { enterDocument } from "../masking/page-calls";
import { ignore, Refused } from "../refusal";
import type { Session } from "../session/sessions";
import { type Headers, headerOf, type NetworkEvent } from "./events";

/** The browser's word on a request may come after the page's. */
const TOLD_WAIT_MS = 2000;

/** A script is told neither where a redirect leads nor why a request failed. The debugger is. */
class Watch {
  private readonly ids = new Set<string>();
  private readonly locations = new Map<string, string>();
  private readonly sent = new Map<string, Headers>();
  private error: string | undefined;
  private changed = (): void => {};

  constructor(private readonly url: string) {}

  onEvent(method: string, { requestId, request, type, headers, redirectResponse, errorText }: NetworkEvent): void {
    if (type === "Fetch" && request?.method === "GET" && request.url === this.url) this.ids.add(requestId);
    const location = headerOf(
      method === "Network.responseReceivedExtraInfo" ? headers : redirectResponse?.headers,
      "location",
    );
    if (location && !this.locations.has(requestId)) this.locations.set(requestId, location);
    if (method === "Network.requestWillBeSentExtraInfo" && headers) this.sent.set(requestId, headers);
    if (errorText && this.ids.has(requestId)) this.error = errorText;
    this.changed();
  }

  /** The headers that the browser has added to the request. */
  get headers(): Headers {
    return Object.assign({}, ...[...this.ids].map((id) => this.sent.get(id)));
  }

  private until(find: () => string | undefined): Promise<string | undefined> {
    const found = new Promise<string | undefined>((resolve) => {
      this.changed = () => void (find() && resolve(find()));
      this.changed();
    });
    return within(TOLD_WAIT_MS, found);
  }

  async location(): Promise<string | undefined> {
    const location = await this.until(() => [...this.ids].map((id) => this.locations.get(id)).find(Boolean));
    return location && URL.parse(location, this.url)?.href;
  }

  failure(): Promise<string | undefined> {
    return this.until(() => this.error);
  }
}

export class Fetches {
  private readonly watches = new Map<Attachment, Watch>();

  constructor(attachments: Attachments) {
    attachments.events.subscribe((tab, method, params) => {
      if (method.startsWith("Network.")) this.watches.get(tab)?.onEvent(method, params as NetworkEvent);
    });
  }

  async get(session: Session, tab: Attachment, request: FetchRequest, signal: AbortSignal, send: Send) {
    const world = await enterDocument(session, tab, request.document);
    const url = URL.parse(session.secrets.unmaskLink(request.url));
    if (!url || !HTTP.test(url.href) || url.origin !== tab.worlds.originOf(world.frameId)) {
      const message = "fetch goes only to the origin of the tab's page, and a sandboxed page has none";
      throw new Refused(
        "permission_denied",
        "other_origin",
        message,
        "navigate to an ordinary page of that site first",
      );
    }
    url.hash = "";
    const watch = new Watch(url.href);
    const abort = (): void => void world.invoke("abortFetch").catch(ignore);
    this.watches.set(tab, watch);
    signal.addEventListener("abort", abort);
    try {
      const answer = await send(() => world.invoke<FetchAnswer>("fetchOwn", url.href).catch(refuseIfNotRun));
      if (answer.failure === "network") return { ...answer, error: await watch.failure() };
      if (answer.redirects) {
        session.secrets.link = await watch.location();
        return { ...answer, location: session.secrets.link };
      }
      // A page for debugging may repeat the request's headers.
      session.secrets.learn(credentialsIn(watch.headers));
      const cookies = headerOf(watch.headers, "cookie");
      if (answer.text && cookies) answer.text = answer.text.replaceAll(cookies, MASK);
      if (answer.text) answer.text = await maskBody(session, tab, world, answer.text, answer.mime ?? "");
      if (!answer.data || !request.binary) return { ...answer, data: undefined };
      await session.sessions.cookies.load(true);
      const holdsSecret = session.secrets.foundIn(atob(answer.data)).some((secret) => secret.length >= 8);
      return holdsSecret ? { ...answer, data: undefined, failure: "holds_secret" as const } : answer;
    } finally {
      signal.removeEventListener("abort", abort);
      if (this.watches.get(tab) === watch) this.watches.delete(tab);
    }
  }
}
