// What a session does inside a tab. Each request passes the allowlist, then the guard.

import type * as protocol from "../../protocol.gen";
import { unlessAborted } from "../../time";
import type { Attachment } from "../debugger/attachment";
import type { Attachments } from "../debugger/attachments";
import { isPicture, whileCovered } from "../masking/covers";
import type { TabEvents } from "../masking/events";
import { callInFrame, enterDocument, runScript } from "../masking/page-calls";
import type { Job } from "../refusal";
import type { Confinements } from "../rules/confine";
import { mayOpenPopup, type SiteRules } from "../rules/site-rules";
import type { Session } from "../session/sessions";
import { checkAccess, type Need } from "./access";
import { checkCommand, checkCommands, needOfFunction } from "./allowlist";
import { dispatch, type Send } from "./dispatch";

type Work<Result> = (tab: Attachment) => Promise<Result>;

/** Calls that follow each other in one frame go there together. A capture ends a batch. */
function batches(calls: protocol.PageCall[]): protocol.PageCall[][] {
  const all: protocol.PageCall[][] = [];
  for (const call of calls) {
    const batch = all.at(-1);
    const last = batch?.at(-1);
    if (last && last.frameId === call.frameId && last.function !== "capture" && !call.backendNodeId) batch?.push(call);
    else all.push([call]);
  }
  return all;
}

export class Relay {
  constructor(
    private readonly attachments: Attachments,
    private readonly rules: SiteRules,
    private readonly confinements: Confinements,
    private readonly events: TabEvents,
  ) {}

  /** Runs work in a tab that the session may use. An abort ends the wait for its page, so that the tab can come to rest. */
  async inTab<Result>(session: Session, tabId: number, needs: Need[], job: Job, work: Work<Result>): Promise<Result> {
    await checkAccess(session, tabId, needs.includes("act") ? "act" : "read");
    await this.rules.inForce();
    return this.attachments.use(tabId, (tab) => unlessAborted(work(tab), job.signal));
  }

  async confine(session: Session, request: protocol.Confine, job: Job): Promise<protocol.Confinement> {
    await checkAccess(session, request.tabId, "act");
    await this.confinements.touch(session, request.tabId);
    return this.inTab(session, request.tabId, ["act"], job, async (tab) => {
      await this.rules.inForce();
      return this.confinements.seal(session, tab, request);
    });
  }

  sendCommands(session: Session, request: protocol.Commands, job: Job): Promise<unknown[]> {
    const { tabId, commands, document, cover = [] } = request;
    const leaves = commands.every(({ method }) => /^Page\.(navigate|reload|handleJavaScriptDialog)/.test(method));
    return this.inTab(session, tabId, checkCommands(request), job, (tab) => {
      const sendAll = async (send: Send): Promise<unknown[]> => {
        // A session may always leave a site that it is kept off.
        if (document) await (leaves ? tab.worlds.of(document) : enterDocument(session, tab, document));
        return send(() => {
          if (document) tab.worlds.current(document);
          return Promise.all(commands.map(({ method, params }) => tab.send(method, params as object)));
        });
      };
      const dispatchAll = () => unlessAborted(dispatch(session, { ...request, leaves }, job, sendAll), job.signal);
      const run = commands.some(mayOpenPopup) ? () => this.rules.expectingPopups(session, dispatchAll) : dispatchAll;
      return commands.some(isPicture) ? whileCovered(session, tab, commands, cover, run) : run();
    });
  }

  evaluate(session: Session, script: protocol.Script, job: Job): Promise<unknown> {
    const input = { tabId: script.tabId, operation: script.operation };
    return this.inTab(session, script.tabId, ["act"], job, (tab) => {
      const run = () => dispatch(session, input, job, (send) => runScript(session, tab, script, send));
      // A script needs no input to open a popup where the person has allowed those.
      return this.rules.expectingPopups(session, () => unlessAborted(run(), job.signal));
    });
  }

  openLink(session: Session, { tabId, operation, link }: protocol.LinkToOpen, job: Job): Promise<unknown> {
    const url = session.secrets.unmaskLink(link.url);
    const navigation = { method: "Page.navigate", params: { url, referrer: link.referrer, transitionType: "link" } };
    // A navigation that we start carries strict same-site cookies. One from a blank page's script
    // does not, and neither should a link from another site.
    const script = { method: "Runtime.evaluate", params: { expression: `location.replace(${JSON.stringify(url)})` } };
    const { method, params } = link.sameOrigin ? navigation : script;
    return this.inTab(session, tabId, [checkCommand(navigation)], job, async (tab) => {
      await this.confinements.touch(session, tabId); // it stands in for a popup
      await dispatch(session, { tabId, operation, leaves: true }, job, (send) => send(() => tab.send(method, params)));
      return {};
    });
  }

  callPage(session: Session, request: protocol.PageCalls, job: Job): Promise<protocol.PageResult[]> {
    const { tabId, calls, document, operation } = request;
    const callAll = async (tab: Attachment, send: Send): Promise<protocol.PageResult[]> => {
      const results: protocol.PageResult[] = [];
      for (const batch of batches(calls)) {
        const more = batch.at(-1) !== calls.at(-1);
        const answer = await callInFrame(session, tab, batch, document, (input) => send(input, more));
        if (answer.origin === "null" && batch.some((call) => /^(aim|focus|moveFocus)/.test(call.function)))
          await this.rules.expectPopupWithoutOrigin(session);
        results.push(...answer.results);
      }
      await this.events.flushExceptions(tab);
      return results;
    };
    const needs = calls.map((call) => needOfFunction(call.function));
    const run = (tab: Attachment) => dispatch(session, { tabId, operation }, job, (send) => callAll(tab, send));
    return this.inTab(session, tabId, needs, job, run);
  }
}
