// Asks the person, on a page of our own that no session can attach to and no web page can reach.

import { HEADLESS } from "../../headless";
import type { Answer, Question } from "../../protocol.gen";
import { unlessAborted } from "../../time";
import type { PromptView, Reply } from "../../ui/state";
import { ignore, Refused } from "../refusal";
import type { Session, Sessions } from "../session/sessions";
import { randomHex } from "../settings";
import { Topic } from "../topic";
import { askerOf, Patience } from "./patience";
import { openUnfocused } from "./windows";

const MAX_TIMEOUT_MS = 3_600_000;
/** How long a question can be answered after its command has given up. The daemon waits a little longer. */
const LATE_MINUTES = 30;
const COLOUR = "#b3261e";

/** Takes an answer that comes after the command has given up. Without a choice, a refusal. */
export type Late = (choice?: string) => void;

interface Prompt {
  session: Session;
  view: PromptView;
  windowId?: number;
  reply(reply: Reply): void;
}

function nobodyToAsk(why: string): Refused {
  const hint = "ask the person to run `bsk browser launch` without --headless";
  return new Refused("unsupported", "confirmation_ui_unavailable", `there is nobody to ask: ${why}`, hint);
}

function unanswered(kept: boolean): Refused {
  const hint = kept
    ? `tell the person that the question waits behind bsk's toolbar icon for ${LATE_MINUTES} minutes; ` +
      "once they have agreed, run the command again in this session"
    : "tell the person that bsk will ask them, then try again";
  return new Refused("timeout", "confirmation_timeout", "the person did not answer in time", hint);
}

/** A headless browser can be seen only through a DevTools client other than ourselves. */
async function canBeSeen(sessions: Sessions): Promise<boolean> {
  if (!HEADLESS) return true;
  const targets = await chrome.debugger.getTargets();
  // We attach to the frames and workers of a session's pages too, and those have no tab.
  const isTheirs = ({ tabId, url }: chrome.debugger.TargetInfo): boolean =>
    tabId === undefined ? url.startsWith(location.origin) : !sessions.holding(tabId);
  return targets.some((target) => target.attached && isTheirs(target));
}

/** Equal for a question that is asked again. */
function gist({ asker, title, site, detail, words }: PromptView): string {
  return JSON.stringify([asker.id, title, site, detail, words]);
}

export class Prompts {
  readonly changed = new Topic();
  readonly patience = new Patience();
  /** The questions that can be answered, by id, oldest first. One whose view is late has no window. */
  readonly waiting = new Map<string, Prompt>();

  constructor(private readonly sessions: Sessions) {
    chrome.notifications.onClicked.addListener((id) => this.bringForward(id));
    chrome.windows.onRemoved.addListener((windowId) => {
      for (const prompt of this.open()) if (prompt.windowId === windowId) prompt.reply({});
    });
    sessions.changed.subscribe(() => this.dropLate(({ session }) => session.ended));
    sessions.holds.changed.subscribe(() => void this.updateNotices());
    void sessions.loaded.then(() => this.updateNotices()); // questions end with the worker that asked them, but their notifications do not
  }

  private open(): Prompt[] {
    return [...this.waiting.values()].filter(({ view }) => !view.late);
  }

  private isOpen(id: string): boolean {
    return this.waiting.get(id)?.view.late === false;
  }

  /** Shows a question until the person replies. A reply without a choice is a refusal. */
  async show(
    session: Session,
    question: Question & Pick<PromptView, "helping">,
    signal: AbortSignal,
    late?: Late,
  ): Promise<Reply> {
    if (!(await canBeSeen(session.sessions))) throw nobodyToAsk("the browser is headless");
    await this.patience.loaded;
    signal.throwIfAborted();
    const rivals = this.open().filter((prompt) => askerOf(prompt.session) === askerOf(session));
    if (rivals.some((prompt) => prompt.session === session))
      throw new Refused("timeout", "session_busy", "the session is already asking the person", "wait for the answer");
    this.patience.check(askerOf(session), rivals.length);

    const id = randomHex(16);
    const timeoutMs = Math.max(0, Math.min(Number(question.timeoutMs) || 0, MAX_TIMEOUT_MS));
    const { principal, name, harness, task } = session;
    const asker = { id: session.id, principal, name, harness, task };
    const view = { ...question, asker, until: Date.now() + timeoutMs, late: false };
    const { promise, resolve: reply } = Promise.withResolvers<Reply>();
    const prompt: Prompt = { session, view, reply };
    const replied = unlessAborted(promise, AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)])).catch(ignore);
    this.dropLate((earlier) => gist(earlier.view) === gist(view));
    this.waiting.set(id, prompt);
    try {
      await this.openWindow(id, prompt);
      const outcome = await replied;
      const pardon = outcome?.choice === undefined ? this.patience.count(askerOf(session)) : ignore;
      if (outcome) return outcome;
      // A harness may end a command long before a person answers. A hold or a lost link gives its own reason.
      const kept = late && !session.ended && (!signal.aborted || signal.reason instanceof DOMException);
      if (kept) this.keep(id, prompt, late, pardon);
      throw signal.aborted ? new Refused("cancelled", "", "the question was withdrawn") : unanswered(Boolean(kept));
    } finally {
      if (this.waiting.get(id) === prompt) this.waiting.delete(id);
      void this.updateNotices();
      if (prompt.windowId !== undefined) await chrome.windows.remove(prompt.windowId).catch(ignore);
    }
  }

  /** Returns only if the person agrees. */
  async ask(session: Session, question: Question, signal: AbortSignal, late?: Late): Promise<Answer> {
    const { choice } = await this.show(session, { ...question, helping: undefined }, signal, late);
    if (choice !== undefined) return { choice };
    throw new Refused("cancelled", "user_denied", "the person refused", "do not try again unless they ask you to");
  }

  /** Asks a daemon's question, and passes it a late answer if it wants one. */
  askForDaemon(session: Session, question: Question, signal: AbortSignal): Promise<Answer> {
    const { lateId: id } = question;
    const late: Late | undefined = id ? (choice) => session.emit("person.answered", { id, choice }) : undefined;
    return this.ask(session, question, signal, late);
  }

  private async openWindow(id: string, prompt: Prompt): Promise<void> {
    const { asker, title, site = "" } = prompt.view;
    // Not focused: a key that was meant for something else must not answer. The page sets its own height.
    const page = { url: `prompt.html?id=${id}`, type: "popup", width: 560, height: 360 } as const;
    prompt.windowId = (await openUnfocused(page).catch(ignore))?.id;
    if (prompt.windowId === undefined) throw nobodyToAsk("the browser could not open a window");
    void chrome.windows.update(prompt.windowId, { drawAttention: true }).catch(ignore);
    void this.notify(id, title, `${asker.principal}, session ${asker.id}\n${site}`);
  }

  /** Leaves a question on the person's page. A yes there takes back its count against the asker. */
  private keep(id: string, { session, view }: Prompt, late: Late, pardon: () => void): void {
    const drop = (): void => this.dropLate((prompt) => prompt.reply === reply);
    const reply = ({ choice }: Reply): void => {
      if (Date.now() < until) late(choice);
      if (choice !== undefined) pardon();
      drop();
    };
    const until = Date.now() + LATE_MINUTES * 60_000;
    this.waiting.set(id, { session, view: { ...view, until, late: true }, reply });
    setTimeout(drop, until - Date.now());
  }

  /** Takes away some of the questions that have run out. */
  dropLate(chosen: (prompt: Prompt) => boolean): void {
    const before = this.waiting.size;
    for (const [id, prompt] of this.waiting) if (prompt.view.late && chosen(prompt)) this.waiting.delete(id);
    if (this.waiting.size < before) void this.updateNotices();
  }

  async bringForward(id: string): Promise<void> {
    const windowId = this.waiting.get(id)?.windowId;
    if (windowId !== undefined) await chrome.windows.update(windowId, { focused: true }).catch(ignore);
  }

  private async notify(id: string, title: string, message: string): Promise<void> {
    void this.updateNotices();
    const options = { type: "basic", iconUrl: "icon-128.png", title, message, requireInteraction: true } as const;
    await chrome.notifications.create(id, options).catch(ignore);
    if (!this.isOpen(id)) await this.updateNotices(); // answered in the meantime
  }

  /** Has the badge count the questions that wait or else show a hold, and leaves notifications only to open questions. */
  private async updateNotices(): Promise<void> {
    void chrome.action.setBadgeBackgroundColor({ color: COLOUR });
    const paused = this.sessions.holds.views().length > 0 ? "II" : "";
    void chrome.action.setBadgeText({ text: this.waiting.size > 0 ? String(this.waiting.size) : paused });
    this.changed.publish();
    for (const id of Object.keys(await chrome.notifications.getAll()))
      if (!this.isOpen(id)) void chrome.notifications.clear(id).catch(ignore);
  }
}
