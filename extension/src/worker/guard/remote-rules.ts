// What a daemon on another machine may not do, whatever it says of itself. The guard also keeps
// its sessions from reading tabs that they have not claimed.

import type { Commands, OpenSession, Operations, Request } from "../../protocol.gen";
import { Refused } from "../refusal";

/** The operations that suppose the daemon to share the browser's machine, and what each is for. */
const LOCAL_OPERATIONS = new Map<string, string>([
  ["browser.open", "open pages as the person's own tabs"],
  ["download.await", "fetch downloads"],
  ["download.remove", "remove downloads"],
] satisfies [keyof Operations, string][]);

/** How many tabs an operation opens. An Agent Window begins with its front page and one more. */
const TABS_OPENED = new Map<string, number>([
  ["session.open", 2],
  ["tab.create", 1],
] satisfies [keyof Operations, number][]);

/** How many tabs all sessions of a remote server may have. */
//bsk:limit quota
const MAX_TABS = 64;
const MAX_PRINCIPAL = 80;
const [CTRL, META, SHIFT] = [2, 4, 8];
const [KEY_INSERT, KEY_DELETE, KEY_C, KEY_V, KEY_X] = [45, 46, 67, 86, 88];

function localOnly(what: string): Refused {
  return new Refused("unsupported", "remote_browser", `a remote session cannot ${what}`, "ask the person to do it");
}

interface Input {
  key?: unknown;
  windowsVirtualKeyCode?: unknown;
  modifiers?: unknown;
  button?: unknown;
}

/** Whether input would hand the page what the person last copied or, on Linux, selected, or would overwrite it. */
function usesClipboard({ key, windowsVirtualKeyCode, modifiers, button }: Input): boolean {
  const held = (mask: number): boolean => (Number(modifiers) & mask) !== 0;
  // The browser keeps only the low bits of a key code on some platforms.
  const code = Number(windowsVirtualKeyCode) & 0xff;
  if (button === "middle") return navigator.userAgent.includes("Linux");
  if (key === "Paste" || key === "Copy" || key === "Cut") return true;
  if (held(CTRL | META)) return [KEY_C, KEY_V, KEY_X, KEY_INSERT].includes(code);
  return held(SHIFT) && (code === KEY_INSERT || code === KEY_DELETE);
}

function checkRequest({ op = "", args = {} }: Request): void {
  const purpose = LOCAL_OPERATIONS.get(op);
  if (purpose) throw localOnly(purpose);
  if (op === "session.open" && (args as OpenSession).focus) throw localOnly("take the person's keyboard");
  if (op === "cdp" && (args as Commands).commands.some(({ params }) => usesClipboard(params ?? {}))) {
    throw localOnly("use the person's clipboard");
  }
}

/** The rules for one server. */
export class RemoteRules {
  /** How many tabs are on their way. */
  private opening = 0;

  /** Serves a request unless it is for local daemons, or would give the server's sessions more than their share of tabs. */
  async apply<Result>(
    request: Request,
    sessions: { tabIds: number[] }[],
    serve: () => Promise<Result>,
  ): Promise<Result> {
    checkRequest(request);
    const wanted = TABS_OPENED.get(request.op ?? "") ?? 0;
    if (wanted === 0) return serve();
    if (sessions.reduce((sum, { tabIds }) => sum + 1 + tabIds.length, this.opening + wanted) > MAX_TABS) {
      const message = `this browser gives the sessions of one server at most ${MAX_TABS} tabs`;
      throw new Refused("permission_denied", "too_many_tabs", message, "close a tab, or stop a session");
    }
    this.opening += wanted;
    return serve().finally(() => (this.opening -= wanted));
  }
}

/** Names a server's agent for the person. The server chooses only the part in brackets. */
export function remotePrincipal(address: string, principal: string): string {
  return `server ${new URL(address).host} (${String(principal).slice(0, MAX_PRINCIPAL)})`;
}
