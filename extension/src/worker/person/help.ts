// A request for help: the tab is the person's to use, and the session cannot look.

import type { Help, HelpProgress, HelpReply, Sign } from "../../protocol.gen";
import { inPage, tidyPage } from "../debugger/without-debugger";
import { checkAccess } from "../guard/access";
import type { Parts } from "../parts";
import { ignore, Refused } from "../refusal";
import { denies } from "../rules/match";
import type { Session } from "../session/sessions";
import { showFittingTab } from "./focus";

const MAX_SIGNS = 32;

export function requestHelp(parts: Parts, session: Session, request: Help, signal: AbortSignal): Promise<HelpReply> {
  const withdraw = new AbortController();
  const reply = handOver(parts, session, request, AbortSignal.any([signal, withdraw.signal]));
  const end = (): Promise<void> => {
    delete session.unstored.help;
    return session.save();
  };
  session.unstored.help = { request, withdraw, over: reply.catch(ignore).then(end) };
  session.sessions.changed.publish();
  return session.unstored.help.over.then(() => reply);
}

async function handOver(parts: Parts, session: Session, request: Help, signal: AbortSignal): Promise<HelpReply> {
  const { tabId, words, timeoutMs } = request;
  await checkAccess(session, tabId, "act");
  const current = session.currentTabId;
  try {
    if (!(await parts.settings.value).allowHelp) return { outcome: "disabled" };
    // Without the debugger no event leaves the tabs, and dialogs and file choosers are the person's.
    await parts.attachments.detachAll(session, "help");
    session.currentTabId = tabId;
    await showFittingTab(session);
    const site = URL.parse((await chrome.tabs.get(tabId)).url ?? "")?.host;
    const detail = "Do this in the agent’s tab, then press Done. The agent cannot read the page until then.";
    const choices = [{ id: "done", label: "Done" }];
    const question = { title: "An agent needs your help", site, detail, words, choices, timeoutMs, helping: true };
    const { choice, note } = await parts.prompts.show(session, question, signal);
    return { outcome: choice ? "continued" : "cancelled", note };
  } catch (error) {
    if (error instanceof Refused && error.reason === "confirmation_timeout") return { outcome: "timed_out" };
    throw error;
  } finally {
    session.currentTabId = current;
    await Promise.all([session.save(), tidyPage(tabId, "unhighlight")]);
  }
}

/** Runs in the page. */
function look(signs: Sign[]): HelpProgress | undefined {
  if (document.readyState === "loading") return undefined;
  const text = signs.some((sign) => sign.text) ? (document.body?.innerText ?? "") : "";
  const found = signs.map((sign) =>
    sign.selector ? document.querySelector(sign.selector) !== null : text.includes(sign.text ?? ""),
  );
  return { url: location.href, found };
}

export async function checkHelp(session: Session): Promise<HelpProgress> {
  const request = session.unstored.help?.request;
  if (!request) return { url: "", found: [] };
  await checkAccess(session, request.tabId, "act");
  const [progress] = await inPage({ tabId: request.tabId }, look, request.signs?.slice(0, MAX_SIGNS) ?? []);
  return progress && !denies(session, progress.url) ? progress : { url: "", found: [] };
}

export async function endHelp(session: Session, tabId: number): Promise<void> {
  const open = session.unstored.help;
  open?.withdraw.abort();
  await open?.over;
  if (!open && session.tabs[tabId]) await tidyPage(tabId, "unhighlight");
}
