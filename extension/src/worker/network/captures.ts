// A session's captures of requests. They are kept in the worker's memory, and end with it or with the session.

import type * as protocol from "../../protocol.gen";
import { within } from "../../time";
import type { Attachment } from "../debugger/attachment";
import type { Attachments } from "../debugger/attachments";
import { maskBody } from "../masking/bodies";
import { Refused } from "../refusal";
import { denies } from "../rules/match";
import type { Session, Sessions } from "../session/sessions";
import type { NetworkEvent } from "./events";
import { Recording } from "./record";
import { type Entry, Run } from "./run";

const KEPT_RUNS = 3;
const BODY_WAIT_MS = 2000;

const isRunning = ({ info }: Run): boolean => info.state === "capturing";

/** What is told of a request in a list. One that a denied frame sent shows only its origin. */
function summaryOf(session: Session, { request, sender }: Entry): protocol.DebugRequest {
  const { request_headers, response_headers, timing, request_body, response_body, ...summary } = request;
  return denies(session, sender) ? { ...summary, url: `${URL.parse(summary.url ?? "")?.origin}/` } : summary;
}

export class Captures {
  private readonly bySession = new WeakMap<Session, Run[]>();

  constructor(sessions: Sessions, attachments: Attachments) {
    attachments.events.subscribe((tab, method, params, target) => {
      const { session, tabId } = tab;
      const run = session?.claims(tabId) ? this.runningIn(session, tabId) : undefined;
      if (!session || !run) return;
      if (method.startsWith("Network."))
        new Recording(session, run, tab, target).onEvent(method, params as NetworkEvent);
      if (method === "Page.frameNavigated" && params.frame?.id === tab.frameId)
        run.interrupt("the page left first", (_, { request }) => request.resource_type !== "Document");
    });
    sessions.events.subscribe((session, event, data) => {
      const { tabId = 0, network } = (data ?? {}) as Partial<protocol.Flood>;
      const run = (event === "tab.detached" || (event === "tab.flooded" && network)) && this.runningIn(session, tabId);
      if (!run) return;
      run.info.gaps ||= session.claims(tabId);
      run.interrupt("the debugger stopped hearing the tab");
    });
    sessions.changed.subscribe(() => {
      for (const session of sessions.all()) {
        const run = this.runsOf(session).find(isRunning);
        if (run && !session.claims(run.info.tab_id)) this.end(run);
      }
    });
    attachments.isCaptured = (session, tabId) => this.runningIn(session, tabId) !== undefined;
  }

  private runsOf(session: Session): Run[] {
    return this.bySession.get(session) ?? [];
  }

  private runningIn(session: Session, tabId: number): Run | undefined {
    return this.bySession.get(session)?.find((run) => isRunning(run) && run.info.tab_id === tabId);
  }

  private status(session: Session): protocol.Captures {
    return { runs: this.runsOf(session).map(({ info }) => info) };
  }

  private find(session: Session, id: string | undefined): Run {
    const run = this.runsOf(session).findLast(({ info }) => !id || info.id === id);
    if (run) return run;
    const message = `the session has no capture${id ? ` ${id}` : ""}; only the last ${KEPT_RUNS} are kept, until the extension restarts`;
    throw new Refused("not_found", "capture_not_found", message, "run `bsk debug start`, then repeat the action");
  }

  async start(session: Session, tab: Attachment, { tabId, name }: protocol.NewCapture): Promise<protocol.Captures> {
    const running = this.runsOf(session).find(isRunning)?.info;
    if (running) {
      const message = `capture ${running.id} is already running, in tab ${running.tab_id}`;
      throw new Refused("invalid_params", "capture_running", message, "read it, or end it with `bsk debug stop`");
    }
    const id = `d${++session.captureCount}`;
    const run = new Run({ id, name, tab_id: tabId, state: "capturing", started_at: Date.now(), requests: 0, bytes: 0 });
    this.bySession.set(session, [...this.runsOf(session), run].slice(-KEPT_RUNS));
    await Promise.all([session.store(), tab.keepBodies()]);
    return this.status(session);
  }

  stop(session: Session): protocol.Captures {
    const run = this.find(session, undefined);
    if (isRunning(run)) this.end(run);
    return this.status(session);
  }

  private end(run: Run): void {
    run.interrupt("the capture ended first");
    Object.assign(run.info, { state: "stopped", stopped_at: Date.now() });
  }

  list(session: Session, { id }: protocol.CaptureRef): protocol.Captures {
    if (!id && this.runsOf(session).length === 0) return { runs: [] };
    const entries = [...this.find(session, id).entries.values()];
    return { ...this.status(session), requests: entries.map((entry) => summaryOf(session, entry)) };
  }

  async read(session: Session, tab: Attachment, { id, part }: protocol.CapturedPart): Promise<protocol.Captured> {
    const [runId, sequence] = id.split(":n");
    const entry = this.find(session, runId).entries.get(Number(sequence));
    if (!entry)
      throw new Refused("not_found", "request_not_found", `there is no request ${id}`, "see `bsk debug requests`");
    await within(BODY_WAIT_MS, entry.read);
    const { request_headers, response_headers, timing, request_body, response_body, url = "" } = entry.request;
    const request = summaryOf(session, entry);
    if (part === "timing") return { request: { ...request, timing } };
    if (part === "metadata") {
      const [sent, answered] = [request_body, response_body].map((body) => body && { ...body, text: undefined });
      return { request: { ...request, request_body: sent, response_body: answered } };
    }
    if (denies(session, entry.sender) || denies(session, url)) {
      const message = `the session may not read the site that ${id} went to, or the frame that sent it`;
      throw new Refused("permission_denied", "site_denied", message, "ask for it with `bsk access request SITE`");
    }
    if (part === "headers")
      return {
        request: { ...request, ...(session.secrets.maskForeign({ request_headers, response_headers }) as object) },
      };

    const [side, body, headers] =
      part === "request"
        ? ["request_body", request_body, request_headers]
        : ["response_body", response_body, response_headers];
    const mime = headers?.["content-type"] ?? "";
    const text = body?.text && (await maskBody(session, tab, await tab.worlds.enter(undefined), body.text, mime));
    return { request: { ...request, [side]: { ...body, text } }, mime };
  }
}
