// The part of Chrome's API that the guard, the rules and masking use, over plain data.

import { Cookies } from "../src/worker/masking/cookies";
import type { Job } from "../src/worker/refusal";
import { type Session, Sessions } from "../src/worker/session/sessions";

function event() {
  const listeners = new Set<(...args: unknown[]) => void>();
  return {
    addListener: listeners.add.bind(listeners),
    removeListener: listeners.delete.bind(listeners),
    hasListener: listeners.has.bind(listeners),
  };
}

/** Making one puts it in the place of the global chrome. */
export class Browser {
  readonly tabs: { id: number; windowId: number; url: string }[] = [];
  readonly cookies: (string | { name: string; value: string; httpOnly?: boolean })[] = [];
  readonly storage: Record<string, string> = {};
  /** What outlives the browser. */
  readonly lasting: Record<string, unknown> = {};
  /** Each write to storage waits for this. */
  beforeWrite = async (): Promise<void> => {};
  rules: chrome.declarativeNetRequest.Rule[] = [];
  sessions: Sessions;

  constructor() {
    const tab = (id: number) => this.tabs.find((candidate) => candidate.id === id);
    Object.assign(chrome, {
      runtime: { id: "ours" },
      tabs: {
        get: async (id: number) => tab(id) ?? Promise.reject(new Error("No tab with that id")),
        query: async () => this.tabs,
        onCreated: event(),
        onRemoved: event(),
      },
      webNavigation: {
        getAllFrames: async ({ tabId }: { tabId: number }) => [tab(tabId)],
        onCreatedNavigationTarget: event(),
        onBeforeNavigate: event(),
        onCommitted: event(),
      },
      cookies: {
        getAll: async () =>
          this.cookies.map((cookie) => (typeof cookie === "string" ? { name: "sid", value: cookie } : cookie)),
        get: async () => null,
        onChanged: event(),
      },
      storage: {
        local: {
          get: async () => structuredClone(this.lasting),
          set: async (items: object) => void Object.assign(this.lasting, structuredClone(items)),
        },
        session: {
          get: async () => ({ ...this.storage }),
          set: (items: object) => this.beforeWrite().then(() => void Object.assign(this.storage, items)),
          remove: async (key: string) => void delete this.storage[key],
        },
      },
      declarativeNetRequest: {
        ResourceType: { MAIN_FRAME: "main_frame", SCRIPT: "script" },
        isRegexSupported: async ({ regex }: { regex: string }) => ({ isSupported: !regex.includes("(?<") }),
        getSessionRules: async () => this.rules,
        updateSessionRules: async ({ addRules }: { addRules: chrome.declarativeNetRequest.Rule[] }) => {
          this.rules = addRules;
        },
      },
    });
    this.sessions = new Sessions(new Cookies());
  }

  /** Adds a tab, by default to the person's window, and returns its id. */
  addTab(url: string, windowId = 1): number {
    return this.tabs.push({ id: this.tabs.length + 1, windowId, url });
  }

  /** Opens a session with one tab of its own, in a window of its own. */
  async open(id: string, fields: Partial<Session> = {}, url = "about:blank"): Promise<Session> {
    const windowId = 100 + this.tabs.length;
    const tabId = this.addTab(url, windowId);
    return this.sessions.add({
      id,
      principal: "host",
      caller: fields.principal ?? "host",
      windowId,
      currentTabId: tabId,
      tabs: { [tabId]: "own" },
      ...fields,
    });
  }

  /** Returns a session as a new worker finds it. */
  async afterRestart({ id }: Session): Promise<Session> {
    this.sessions = new Sessions(new Cookies());
    await this.sessions.loaded;
    return this.sessions.get(id) as Session;
  }
}

export function newJob(signal = new AbortController().signal): Job {
  return { signal, dispatch: "not_sent" };
}
