// Asks the person, on a page of our own that no session can attach to and no web page can reach.

import type { Answer, Question } from "../../protocol.gen";
import { unlessAborted } from "../../time";
import type { PromptView, Reply } from "../../ui/state";
import { ignore, Refused } from "../refusal";
import type { Session, Sessions } from "../session/sessions";
import { randomHex } from "../settings";
import { Topic } from "../topic";

const MAX_TIMEOUT_MS = 3_600_000;
const COLOUR = "#b3261e";
const ICON_SIZE = 96;

interface Prompt {
  view: PromptView;
  windowId?: number;
  reply(reply: Reply): void;
}

function nobodyToAsk(why: string): Refused {
  const hint = "ask the person to run `bsk browser launch` without --headless";
  return new Refused("unsupported", "confirmation_ui_unavailable", `there is nobody to ask: ${why}`, hint);
}

function unanswered(): Refused {
  const hint = "tell the person that bsk will ask them, then try again";
  return new Refused("timeout", "confirmation_timeout", "the person did not answer in time", hint);
}

async function icon(): Promise<string> {
  const canvas = new OffscreenCanvas(ICON_SIZE, ICON_SIZE);
  const pen = canvas.getContext("2d");
  if (pen) {
    pen.fillStyle = COLOUR;
    pen.fillRect(0, 0, ICON_SIZE, ICON_SIZE);
    Object.assign(pen, { fillStyle: "white", font: "bold 72px sans-serif", textAlign: "center" });
    pen.fillText("?", ICON_SIZE / 2, 74);
  }
  const bytes = new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
  return `data:image/png;base64,${btoa(String.fromCharCode(...bytes))}`;
}

/** A headless browser can be seen only through a DevTools client other than ourselves. */
async function canBeSeen(sessions: Sessions): Promise<boolean> {
  if (!navigator.userAgent.includes("Headless")) return true;
  const targets = await chrome.debugger.getTargets();
  return targets.some((target) => target.attached && !sessions.holding(target.tabId));
}

export class Prompts {
  readonly changed = new Topic();
  /** The open questions, by id. */
  readonly open = new Map<string, Prompt>();

  constructor() {
    chrome.notifications.onClicked.addListener((id) => this.bringForward(id));
    chrome.windows.onRemoved.addListener((windowId) => {
      for (const prompt of this.open.values()) if (prompt.windowId === windowId) prompt.reply({});
    });
    void this.updateNotices(); // questions end with the worker that asked them, but their notifications do not
  }

  /** Shows a question until the person replies. A reply without a choice is a refusal. */
  async show(session: Session, question: Question & Pick<PromptView, "helping">, signal: AbortSignal): Promise<Reply> {
    if (!(await canBeSeen(session.sessions))) throw nobodyToAsk("the browser is headless");
    signal.throwIfAborted();
    if ([...this.open.values()].some(({ view }) => view.asker.id === session.id))
      throw new Refused("timeout", "session_busy", "the session is already asking the person", "wait for the answer");
    const id = randomHex(16);
    const timeoutMs = Math.min(Number(question.timeoutMs) || 0, MAX_TIMEOUT_MS);
    const asker = { id: session.id, principal: session.principal, name: session.name };
    const { promise, resolve: reply } = Promise.withResolvers<Reply>();
    const prompt: Prompt = { view: { ...question, asker, until: Date.now() + timeoutMs }, reply };
    const over = AbortSignal.any([signal, AbortSignal.timeout(Math.max(timeoutMs, 0))]);
    const replied = unlessAborted(promise, over).catch(ignore);
    this.open.set(id, prompt);
    try {
      // Not focused: a key that was meant for something else must not answer.
      const size = { width: 480, height: question.picture ? 680 : 460 };
      const page = { url: `prompt.html?id=${id}`, type: "popup", focused: false, ...size } as const;
      prompt.windowId = (await chrome.windows.create(page).catch(ignore))?.id;
      if (prompt.windowId === undefined) throw nobodyToAsk("the browser could not open a window");
      void chrome.windows.update(prompt.windowId, { drawAttention: true }).catch(ignore);
      void this.notify(id, question.title, `${session.principal}, session ${session.id}: ${question.site ?? ""}`);
      const outcome = await replied;
      if (outcome) return outcome;
      throw signal.aborted ? new Refused("cancelled", "", "the question was withdrawn") : unanswered();
    } finally {
      this.open.delete(id);
      void this.updateNotices();
      if (prompt.windowId !== undefined) await chrome.windows.remove(prompt.windowId).catch(ignore);
    }
  }

  /** Returns only if the person agrees. */
  async ask(session: Session, question: Question, signal: AbortSignal): Promise<Answer> {
    const { choice } = await this.show(session, { ...question, helping: undefined }, signal);
    if (choice !== undefined) return { choice };
    throw new Refused("cancelled", "user_denied", "the person refused", "do not try again unless they ask you to");
  }

  async bringForward(id: string): Promise<void> {
    const windowId = this.open.get(id)?.windowId;
    if (windowId !== undefined) await chrome.windows.update(windowId, { focused: true }).catch(ignore);
  }

  private async notify(id: string, title: string, message: string): Promise<void> {
    void this.updateNotices();
    const options = { type: "basic", iconUrl: await icon(), title, message, requireInteraction: true } as const;
    await chrome.notifications.create(id, options).catch(ignore);
    if (!this.open.has(id)) await this.updateNotices(); // answered in the meantime
  }

  /** Has the badge count the open questions, and takes away the notifications of others. */
  private async updateNotices(): Promise<void> {
    void chrome.action.setBadgeBackgroundColor({ color: COLOUR });
    void chrome.action.setBadgeText({ text: this.open.size > 0 ? String(this.open.size) : "" });
    this.changed.publish();
    for (const id of Object.keys(await chrome.notifications.getAll()))
      if (!this.open.has(id)) void chrome.notifications.clear(id).catch(ignore);
  }
}
