// Keeps the extension's own pages up to date, and takes what the person does on them.

import { within } from "../../time";
import {
  type Control,
  OVERVIEW_PORT,
  type PageRequest,
  type Picture,
  type SessionView,
  STATE_PORT,
  type State,
} from "../../ui/state";
import { resume } from "../guard/hold";
import type { Links } from "../link/links";
import type { Parts } from "../parts";
import { ignore } from "../refusal";
import type { Session } from "../session/sessions";
import { bringUp } from "./focus";
import { Overviews } from "./overviews";

const MAX_LABEL = 60;
/** Changes come in bursts, and must not compete with the agent's work. */
const REFRESH_MS = 250;
const REFRESH_MS_PER_PAGE = 50;
const CAPTURE_WAIT_MS = 3000;

/** Names the page that a tab shows now. */
async function pageIn(tabId: number): Promise<string> {
  const frame = await chrome.webNavigation.getFrame({ tabId, frameId: 0 }).catch(ignore);
  return `${tabId} ${frame?.documentId} ${frame?.url}`;
}

async function viewOf(session: Session): Promise<SessionView> {
  const { id, principal, name, harness, task, activity } = session;
  const [held] = session.sessions.holds.on(session).map((hold) => session.sessions.holds.viewOf(hold));
  const tab = await chrome.tabs.get(session.currentTabId).catch(ignore);
  const loans = session.tabIds.filter((tabId) => session.tabs[tabId] === "borrowed");
  const borrowed = await Promise.all(loans.map(async (id) => (await chrome.tabs.get(id).catch(ignore))?.title ?? ""));
  const [site, title] = [URL.parse(tab?.url ?? "")?.host ?? "", tab?.title ?? ""];
  const page = await pageIn(session.currentTabId);
  return { id, principal, name, harness, task, activity, held, borrowed, site, title, page };
}

/** The page script can send messages too, from a web page's process. */
function isOurPage(sender: chrome.runtime.MessageSender | undefined): boolean {
  return sender?.origin === location.origin;
}

export class Views {
  /** The open pages, each with the text of what it was last told. */
  private readonly followers = new Map<chrome.runtime.Port, string>();
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly links: Links,
  ) {
    const { sessions, prompts } = parts;
    const tellAllSoon = (): void => this.tellAllSoon();
    for (const each of [sessions.changed, sessions.acted, links.changed, prompts.changed]) each.subscribe(tellAllSoon);
    // A late answer would not reach a daemon that has gone, and one that returns may have forgotten the question.
    links.changed.subscribe(() => prompts.dropLate(({ session }) => links.of(session)?.status.state !== "connected"));
    sessions.holds.changed.subscribe(tellAllSoon);
    chrome.tabs.onUpdated.addListener(tellAllSoon);
    const overviews = new Overviews(links, parts.overviews);
    chrome.runtime.onConnect.addListener((port) => {
      if (!isOurPage(port.sender)) port.disconnect();
      else if (port.name === OVERVIEW_PORT) overviews.follow(port);
      else this.follow(port);
    });
    chrome.runtime.onMessage.addListener((request: PageRequest, sender, respond) => {
      if (!isOurPage(sender)) return false;
      this.serve(request).then(respond, () => respond(undefined));
      return true;
    });
  }

  private async currentState(): Promise<State> {
    await this.parts.sessions.loaded;
    const { instanceId, label, confirmBorrow, allowHelp } = await this.parts.settings.value;
    return {
      link: this.links.status,
      paired: await this.links.pairedViews(),
      instanceId,
      preferences: { confirmBorrow, allowHelp },
      label: label || (this.links.local.profile ?? ""),
      holds: this.parts.sessions.holds.views(),
      sessions: await Promise.all(this.parts.sessions.all().map(viewOf)),
      prompts: [...this.parts.prompts.waiting].map(([id, { view }]) => ({ id, title: view.title, late: view.late })),
      silenced: this.parts.prompts.patience.silenced(),
    };
  }

  /** Takes a picture without making the tab busy, which is for the agent's work alone. */
  private async capture(tabId: number): Promise<string | undefined> {
    const send = (method: string, params = {}) => chrome.debugger.sendCommand({ tabId }, method, params).catch(ignore);
    const tab = () => this.parts.attachments.get(tabId);
    if (!tab()) await chrome.debugger.attach({ tabId }, "1.3").catch(ignore);
    // An inactive tab draws only for a screencast. A busy one has its own.
    if (!tab()?.busy) void send("Page.startScreencast", { format: "jpeg", maxWidth: 1, maxHeight: 1 });
    // The browser never answers a capture whose frame does not come.
    const shot = await within(CAPTURE_WAIT_MS, send("Page.captureScreenshot", { format: "jpeg", quality: 50 }));
    if (!tab()) await chrome.debugger.detach({ tabId }).catch(ignore);
    else if (!tab()?.busy) void send("Page.stopScreencast");
    return (shot as { data: string } | undefined)?.data;
  }

  private async picture(session: Session | undefined, shown: string | undefined): Promise<Picture | undefined> {
    if (!session) return undefined;
    const tabId = session.currentTabId;
    const page = await pageIn(tabId);
    const tab = this.parts.attachments.get(tabId);
    // The debugger, and with it Chrome's bar, returns to a tab only for a missing picture, and not against the person's will.
    if (tab ? tab.dialog : page === shown || session.held) return undefined;
    const data = await this.capture(tabId);
    return data && page === (await pageIn(tabId)) ? { page, source: `data:image/jpeg;base64,${data}` } : undefined;
  }

  private async control(session: Session | undefined, how: Control): Promise<void> {
    if (!session) return;
    if (how === "resume") return resume(session);
    if (how === "end") return this.parts.tabs.endSession(session, "the person ended it");
    await this.parts.sessions.holds.place(how, session);
    if (how === "takeover") await bringUp(session);
  }

  private async serve(request: PageRequest): Promise<unknown> {
    await this.parts.sessions.loaded;
    switch (request.kind) {
      case "rename": {
        const label = request.label.trim().slice(0, MAX_LABEL);
        await this.parts.settings.save({ label });
        for (const link of this.links.all())
          link.emit("label.changed", { label: label || (this.links.local.profile ?? "") });
        return this.links.changed.publish();
      }
      case "show": {
        const session = this.parts.sessions.get(request.session);
        return session && bringUp(session);
      }
      case "control":
        return this.control(this.parts.sessions.get(request.session), request.control);
      case "pause":
        return this.parts.sessions.holds.place("pause");
      case "resume":
        return this.parts.sessions.holds.lift([request.hold]);
      case "prefer":
        await this.parts.settings.save(request.preferences);
        return this.links.changed.publish();
      case "question":
        return this.parts.prompts.waiting.get(request.id)?.view;
      case "reply":
        return this.parts.prompts.waiting.get(request.id)?.reply(request.reply);
      case "revoke": {
        const { daemon, principal, site } = request;
        return this.links
          .all()
          .find(({ id }) => id === daemon)
          ?.emit("overview.revoke", { principal, site });
      }
      case "letAsk":
        this.parts.prompts.patience.renew(request.asker);
        return this.parts.prompts.changed.publish();
      case "showPrompt":
        return this.parts.prompts.bringForward(request.id);
      case "pair":
        return this.links.pair(request.link);
      case "unpair":
        return this.links.unpair(request.id);
      case "picture":
        return this.picture(this.parts.sessions.get(request.session), request.shown);
    }
  }

  private async tell(ports: chrome.runtime.Port[]): Promise<void> {
    const whole = await this.currentState();
    for (const port of ports) {
      const only = port.name.slice(STATE_PORT.length);
      const state = only ? { ...whole, sessions: whole.sessions.filter(({ id }) => id === only) } : whole;
      const text = JSON.stringify(state);
      if (!this.followers.has(port) || this.followers.get(port) === text) continue;
      this.followers.set(port, text);
      port.postMessage(state);
    }
  }

  private tellAllSoon(): void {
    if (this.timer !== undefined || this.followers.size === 0) return;
    const tellAll = (): void => {
      this.timer = undefined;
      void this.tell([...this.followers.keys()]);
    };
    this.timer = setTimeout(tellAll, Math.max(REFRESH_MS, this.followers.size * REFRESH_MS_PER_PAGE));
  }

  private follow(port: chrome.runtime.Port): void {
    this.followers.set(port, "");
    port.onDisconnect.addListener(() => this.followers.delete(port));
    void this.tell([port]);
  }
}
