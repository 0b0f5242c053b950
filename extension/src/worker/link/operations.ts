// Everything that the daemon can ask for.

import type { HoldNews, OpenSession, Operations, Overview, Pages } from "../../protocol.gen";
import { clearSecrets } from "../debugger/without-debugger";
import { checkAccess } from "../guard/access";
import { dispatch, expectOperation, settleOperation } from "../guard/dispatch";
import { admit, checkNotHeld } from "../guard/hold";
import { noteObserved } from "../guard/sign-in";
import { frameTexts } from "../masking/covers";
import { outgoing } from "../masking/events";
import { stillFrames } from "../masking/page-calls";
import type { Parts } from "../parts";
import { checkHelp, endHelp, requestHelp } from "../person/help";
import { type Job, noSuchSession, Refused } from "../refusal";
import type { Session } from "../session/sessions";
import { createTab, listTabs, resizeWindow, selectTab } from "../session/tabs";
import type { LinkParts } from "./link";

type Result<Name extends keyof Operations> =
  Operations[Name]["result"] extends Record<string, never> ? unknown : Operations[Name]["result"];

type Handlers = {
  [Name in Exclude<keyof Operations, "session.open" | "browser.open" | "holds.set" | "overview.show">]: (
    session: Session,
    args: Operations[Name]["args"],
    job: Job,
  ) => Promise<Result<Name>>;
};

export function router(parts: Parts): LinkParts["serve"] {
  const { captures, downloads, events, fetches, loans, prompts, recorder, relay, rules, tabs } = parts;
  const handlers: Handlers = {
    "session.close": (session, args) => tabs.closeSession(session, args),
    "session.rest": async (session) => ({ emptied: await clearSecrets(session), ...(await loans.returnAll(session)) }),
    "session.activity": async (session, { text }) => session.sessions.noteActivity(session, text),
    "session.task": (session, { text }) => Object.assign(session, { task: String(text) }).save(),
    "session.report": async (session) => session.report(),
    "session.rules": (session, args) => rules.set(session, args),
    "window.resize": resizeWindow,
    "tab.list": listTabs,
    "tab.create": createTab,
    "tab.disown": (session, { tabId }) => tabs.disownTab(session, tabId),
    "tab.select": (session, { tabId }) => selectTab(session, tabId),
    "tab.close": (session, { tabId }) => tabs.closeTab(session, tabId),
    "tab.borrow": (session, args, { signal }) => loans.borrow(session, args, signal),
    "tab.return": (session, { tabId }) => loans.returnTab(session, tabId),
    "person.ask": (session, args, { signal }) => prompts.askForDaemon(session, args, signal),
    "help.request": (session, args, { signal }) => requestHelp(parts, session, args, signal),
    "help.check": checkHelp,
    "help.end": (session, { tabId }) => endHelp(session, tabId),
    "operation.expect": (session, { operation }) => expectOperation(session, operation),
    "operation.settle": (session, { operation }) => settleOperation(session, operation),
    "tab.confine": (...request) => relay.confine(...request),
    "request.release": (session, args) => parts.screen.release(session, args),
    "tab.observed": noteObserved,
    "tab.attach": (session, { tabId }, job) =>
      relay.inTab(session, tabId, [], job, async (tab) => {
        const { frameId, url, dialog } = tab;
        return { frameId, url, dialog: dialog && outgoing(tab, "Page.javascriptDialogOpening", dialog) };
      }),
    "page.texts": (session, { tabId, picture }, job) =>
      relay.inTab(session, tabId, [], job, (tab) => frameTexts(session, tab, picture)),
    "page.frame": (session, { tabId, frameId, ...owner }, job) =>
      relay.inTab(session, tabId, [], job, async ({ worlds }) => worlds.frameIn(await worlds.enter(frameId), owner)),
    "page.still": (session, { tabId }, job) => relay.inTab(session, tabId, [], job, (tab) => stillFrames(session, tab)),
    "events.flush": (session, { tabId }, job) => relay.inTab(session, tabId, [], job, (tab) => events.flush(tab)),
    cdp: (...request) => relay.sendCommands(...request),
    page: (...request) => relay.callPage(...request),
    evaluate: (...request) => relay.evaluate(...request),
    fetch: (session, args, job) =>
      relay.inTab(session, args.tabId, ["act"], job, (tab) =>
        dispatch(session, { ...args, leaves: true }, job, (send) => fetches.get(session, tab, args, job.signal, send)),
      ),
    "capture.start": (session, args, job) =>
      relay.inTab(session, args.tabId, ["act"], job, (tab) => captures.start(session, tab, args)),
    "capture.stop": async (session) => captures.stop(session),
    "capture.list": async (session, args) => captures.list(session, args),
    "capture.read": (session, args, job) =>
      relay.inTab(session, args.tabId, ["act"], job, (tab) => captures.read(session, tab, args)),
    "link.open": (...request) => relay.openLink(...request),
    "record.next": (session, args) => recorder.next(session, args),
    "record.stop": (session) => recorder.stop(session),
    "download.await": (session, { tabId, id }, { signal }) =>
      checkAccess(session, tabId, "act").then(() => downloads.finished(session, id, signal)),
    "download.remove": (session, { tabId, id }) =>
      checkAccess(session, tabId, "act").then(() => downloads.remove(session, id)),
  };

  return async (link, { op = "", session: id = "", args = {} }, job) => {
    if (op === "browser.open") return tabs.openUserTabs(args as Pages, link.profile);
    if (op === "holds.set") return parts.sessions.holds.hear(link.id, args as HoldNews);
    if (op === "overview.show") return parts.overviews.publish(link.id, args as Overview);
    const own = (): Session | undefined => link.sessions().find((session) => session.id === id);
    if (op === "session.open") {
      checkNotHeld(parts.sessions, { link: link.id, caller: (args as OpenSession).principal });
      return tabs.openSession(link.id, id, args as OpenSession).finally(() => {
        // The window was still opening when the link's sessions were closed.
        const late = link.stopped && own();
        return late && tabs.closeSession(late);
      });
    }
    if (!Object.hasOwn(handlers, op)) throw new Refused("unknown_method", "", `the extension has no operation ${op}`);
    const session = own();
    if (!session) throw noSuchSession(id);
    job.signal = admit(session, op, job.signal);
    return handlers[op as keyof Handlers](session, args as never, job);
  };
}
