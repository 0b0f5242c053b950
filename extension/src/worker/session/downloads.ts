// Finds the downloads that a session's tabs begin. The person's own stay out of reach.
//
// The browser does not say which tab a download is from. But just before it makes one, the tab tells
// of it: to the debugger, or by a navigation that ends without a page.

import type { Download } from "../../protocol.gen";
import { unlessAborted, within } from "../../time";
import type { Attachments } from "../debugger/attachments";
import { isPersonIn } from "../person/focus";
import { ignore, Refused } from "../refusal";
import { denies, refuses, siteDenied } from "../rules/match";
import { Leftovers, removeDownload } from "./leftovers";
import type { Session, Sessions } from "./sessions";

type Item = chrome.downloads.DownloadItem;
type Failure = { tabId: number; frameId: number; url: string; error: string };

/** An address that is about to become a download. */
interface Sign {
  tabId: number;
  url: string;
  at: number;
  /** It is from the debugger, and has the final address. */
  name?: string;
  /** Whose the tab was then, since a popup closes at once. */
  session: Session | undefined;
}

const REMEMBERED = 50;
const SIGN_LASTS_MS = 5000;
/** The browser may be asking the person where to save a file. */
const NAME_WAIT_MS = 1000;
/** After so long without a name, it is. */
const ASKING_MS = 10_000;

function failed(message: string): Refused {
  return new Refused("cdp_failed", "download_capture_failed", message);
}

function askingWhere(id: number): Refused {
  const hint = `ask them to answer, or to turn off “Ask where to save each file”; then run \`bsk download --id ${id} --out FILE\``;
  return new Refused(
    "cdp_failed",
    "download_needs_person",
    "the browser is asking the person where to save the file",
    hint,
  );
}

/** Whether the person is looking at a page in the tab, and so may have clicked there. */
async function isWatched(tabId: number): Promise<boolean> {
  const tab = await chrome.tabs.get(tabId).catch(ignore);
  if (!tab?.active || !/^(https?|blob):/.test(tab.url ?? "")) return false;
  return isPersonIn(tab.windowId);
}

function isDenied(session: Session, { url, finalUrl }: Item): boolean {
  return [url, finalUrl].some((one) =>
    one.startsWith("blob:") ? denies(session, one) : refuses(session, { url: one }),
  );
}

export class Downloads {
  private signs: Sign[] = [];
  /** The latest responses that were attachments or pages. The browser's own record may guess a type from the name. */
  private served: { url: string; type: string; attachment: boolean }[] = [];
  private change = Promise.withResolvers<void>();
  private readonly sessions: Sessions;
  private readonly leftovers: Leftovers;

  constructor(private readonly attachments: Attachments) {
    this.sessions = attachments.sessions;
    this.leftovers = new Leftovers(this.sessions);
    // A listener that was added for one download could reach the browser after that had ended.
    chrome.downloads.onChanged.addListener(() => {
      this.change.resolve();
      this.change = Promise.withResolvers();
    });
    chrome.downloads.onCreated.addListener((item) => this.onCreated(item));
    attachments.events.subscribe(({ tabId }, method, { url = "", suggestedFilename = "" }) => {
      if (method === "Page.downloadWillBegin") this.note(tabId, url, suggestedFilename);
    });
    this.sessions.changed.subscribe(() => this.listenIfNeeded());
    void this.sessions.loaded.then(() => this.listenIfNeeded());
  }

  private listenIfNeeded(): void {
    const needed = this.sessions.all().length > 0;
    if (needed === chrome.webNavigation.onErrorOccurred.hasListener(this.onAborted)) return;
    chrome.webNavigation.onErrorOccurred[needed ? "addListener" : "removeListener"](this.onAborted);
    const filter: chrome.webRequest.RequestFilter = {
      urls: ["<all_urls>"],
      types: ["main_frame", "sub_frame", "other"],
    };
    if (needed) chrome.webRequest.onHeadersReceived.addListener(this.onHeaders, filter, ["responseHeaders"]);
    else chrome.webRequest.onHeadersReceived.removeListener(this.onHeaders);
  }

  private readonly onHeaders = ({
    url,
    responseHeaders = [],
  }: chrome.webRequest.OnHeadersReceivedDetails): undefined => {
    const header = (wanted: string): string =>
      responseHeaders.find(({ name }) => name.toLowerCase() === wanted)?.value?.toLowerCase() ?? "";
    const [type, attachment] = [header("content-type"), header("content-disposition").startsWith("attachment")];
    this.served = this.served.filter((other) => other.url !== url).slice(-REMEMBERED);
    if (attachment || type.includes("html")) this.served.push({ url, type, attachment });
  };

  /** The person's tabs count too, so that a download of theirs from the same address is not taken for a popup's. */
  private readonly onAborted = ({ tabId, frameId, url, error }: Failure): void => {
    const session = this.sessions.holding(tabId);
    if (this.attachments.get(tabId)?.claimed) return;
    if (error === "net::ERR_ABORTED") this.note(tabId, url);
    else if (frameId === 0 && session?.tabs[tabId] === "opened") session.emit("popup.failed", { tabId });
  };

  private note(tabId: number, url: string, name?: string): void {
    this.signs.push({ tabId, url, name, at: Date.now(), session: this.sessions.holding(tabId) });
    this.signs = this.signs.slice(-REMEMBERED);
  }

  private onCreated(item: Item): void {
    const fits = ({ url, at }: Sign): boolean =>
      Date.now() - at < SIGN_LASTS_MS && [item.url, item.finalUrl].includes(url);
    const fitting = this.signs.filter(fits);
    const sign = fitting.find(({ name }) => name !== undefined) ?? fitting[0];
    if (!sign) return;
    this.signs = this.signs.filter(
      (other) => other !== sign && !(fits(other) && other.tabId === sign.tabId && !other.name),
    );
    if (sign.session) void this.adopt(sign.session, sign, item);
  }

  private async adopt(session: Session, { tabId, name }: Sign, item: Item): Promise<void> {
    const personHasIt = session.held || session.unstored.help || this.attachments.get(tabId)?.recorded;
    if (personHasIt || session.tabs[tabId] === "stray" || isDenied(session, item)) return;
    const watched = isWatched(tabId);
    const working = session.tabIds.some((id) => this.attachments.get(id)?.busy);
    if (!working && (await watched)) return;
    name ??= await within(NAME_WAIT_MS, this.nameOf(item));
    const begun = { tabId, name, url: item.url.startsWith("data:") ? "data:" : item.url };
    if (session.isRemote) return session.emit("download.begun", begun);
    const id = ++session.downloadCount;
    session.downloads[id] = item.id;
    delete session.downloads[id - REMEMBERED];
    session.emit("download.begun", { ...begun, id });
    await session.store();
    if (!(await watched)) await this.leftovers.add(session, item, REMEMBERED);
  }

  private async nameOf({ id }: Item): Promise<string | undefined> {
    for (;;) {
      const changed = this.change.promise;
      const [item] = await chrome.downloads.search({ id });
      if (item?.filename || item?.state !== "in_progress") return item?.filename.split(/[/\\]/).at(-1);
      await changed;
    }
  }

  async finished(session: Session, id: number, signal: AbortSignal): Promise<Download> {
    for (const itemId = session.downloads[id]; ; ) {
      const changed = this.change.promise;
      const [item] = itemId === undefined ? [] : await chrome.downloads.search({ id: itemId });
      if (!item) throw failed("the browser has no such download of this session's");
      if (isDenied(session, item)) throw siteDenied();
      const danger = item.danger === "safe" ? undefined : item.danger;
      if (item.state === "complete") {
        const redirectedTo = item.finalUrl !== item.url && /^https?:/.test(item.finalUrl) ? item.finalUrl : undefined;
        const served = this.served.find(({ url }) => url.split("#")[0] === item.finalUrl.split("#")[0]);
        const { attachment, type: servedAs } = served ?? {};
        return { path: item.filename, mime: item.mime, danger, redirectedTo, attachment, servedAs };
      }
      if (item.state === "interrupted") return { path: "", mime: item.mime, error: item.error };
      if (danger && danger !== "accepted")
        throw failed(`the browser holds the download back as "${danger}", for the person to decide`);
      const left = Date.parse(item.startTime) + ASKING_MS - Date.now();
      if (!item.filename && left <= 0) throw askingWhere(id);
      await unlessAborted(item.filename ? changed : within(left, changed), signal);
    }
  }

  async remove(session: Session, id: number): Promise<void> {
    const itemId = session.downloads[id];
    if (itemId === undefined) return;
    delete session.downloads[id];
    await Promise.all([session.store(), removeDownload(itemId), this.leftovers.forget(itemId)]);
  }
}
