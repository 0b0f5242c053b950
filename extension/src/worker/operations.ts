// Everything that the daemon can ask for.

import type { OpenSession, Operations, Pages, Request } from "../protocol.gen";
import { claims, LOCAL_LINK, type Session } from "./claims";
import { admit } from "./control";
import { settleOperation } from "./dispatches";
import { awaitDownload, removeDownload } from "./downloads";
import { permit } from "./guard";
import { checkHelp, endHelp, requestHelp } from "./help";
import type { Link } from "./link";
import { links } from "./links";
import { borrowTab, returnTab } from "./loans";
import { askPerson } from "./prompts";
import { nextSteps, stopRecording } from "./recorder";
import { type Job, Refused } from "./refusal";
import { attachTab, callPage, evaluate, flushEvents, frameOf, openLink, readTexts, sendCommands } from "./relay";
import { vetRemote, withinTabQuota } from "./remote-rules";
import { noteObserved } from "./sign-in";
import { setRules } from "./site-rules";
import {
  closeSession,
  closeTab,
  createTab,
  disownTab,
  listTabs,
  openSession,
  openUserTabs,
  resizeWindow,
  selectTab,
} from "./tabs";

type Result<Name extends keyof Operations> =
  Operations[Name]["result"] extends Record<string, never> ? unknown : Operations[Name]["result"];

type Handlers = {
  [Name in Exclude<keyof Operations, "session.open" | "browser.open">]: (
    session: Session,
    args: Operations[Name]["args"],
    job: Job,
  ) => Promise<Result<Name>>;
};

const handlers: Handlers = {
  "session.close": closeSession,
  "session.activity": async (session, { text }) => claims.noteActivity(session, text),
  "window.resize": resizeWindow,
  "tab.list": listTabs,
  "tab.create": createTab,
  "tab.disown": (session, { tabId }) => disownTab(session, tabId),
  "tab.select": (session, { tabId }) => selectTab(session, tabId),
  "tab.close": (session, { tabId }) => closeTab(session, tabId),
  "tab.borrow": (session, args, { signal }) => borrowTab(session, args, signal),
  "tab.return": (session, { tabId }) => returnTab(session, tabId),
  "person.ask": (session, args, { signal }) => askPerson(session, args, signal),
  "help.request": (session, args, { signal }) => requestHelp(session, args, signal),
  "help.check": checkHelp,
  "help.end": (session, { tabId }) => endHelp(session, tabId),
  "session.report": async (session) => links.report(session),
  "operation.settle": (session, { operation }) => settleOperation(session, operation),
  "tab.observed": noteObserved,
  "tab.attach": (session, { tabId }) => attachTab(session, tabId),
  "session.rules": setRules,
  "page.texts": (session, args, { signal }) => readTexts(session, args, signal),
  "events.flush": flushEvents,
  cdp: sendCommands,
  page: callPage,
  evaluate,
  "link.open": openLink,
  "page.frame": (session, args, { signal }) => frameOf(session, args, signal),
  "record.next": nextSteps,
  "record.stop": stopRecording,
  "download.await": (session, ref, { signal }) =>
    permit(session, ref.tabId, "act").then(() => awaitDownload(ref, signal)),
  "download.remove": (session, ref) => permit(session, ref.tabId, "act").then(() => removeDownload(ref)),
};

export async function serve(link: Link, request: Request, job: Job): Promise<unknown> {
  if (link.id === LOCAL_LINK) return route(link, request, job);
  vetRemote(request);
  return withinTabQuota(link.id, request.op ?? "", () => route(link, request, job));
}

async function route(link: Link, request: Request, job: Job): Promise<unknown> {
  const { op = "", session: id = "", args = {} } = request;
  if (op === "session.open") return openSession(link.id, id, args as OpenSession);
  if (op === "browser.open") return openUserTabs(args as Pages);
  if (!Object.hasOwn(handlers, op)) throw new Refused("unknown_method", "", `the extension has no operation ${op}`);
  const session = claims.get(id);
  if (session?.link !== link.id)
    throw new Refused("not_found", "session_not_found", `the browser has no session ${id}`, "start a new session");
  job.signal = admit(session, op, job.signal);
  return handlers[op as keyof Handlers](session, args as never, job);
}
