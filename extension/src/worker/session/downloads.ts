// Finds the file of a download that a session's tab began. The person's downloads stay out of reach.

import type { Download, DownloadRef } from "../../protocol.gen";
import { unlessAborted } from "../../time";
import type { Attachments } from "../debugger/attachments";
import { ignore, Refused } from "../refusal";

interface Begun {
  tabId: number;
  url: string;
  at: number;
  id?: number;
}

const REMEMBERED = 50;
/** The browser's record of a download starts a little before the debugger hears of it. */
const CLOCK_SLACK_MS = 5000;

function failed(message: string): Refused {
  return new Refused("cdp_failed", "download_capture_failed", message);
}

export class Downloads {
  private readonly begun = new Map<string, Begun>();
  private change = Promise.withResolvers<void>();

  constructor(attachments: Attachments) {
    // A listener that was added for one download could reach the browser after that had ended.
    chrome.downloads.onChanged.addListener(() => {
      this.change.resolve();
      this.change = Promise.withResolvers();
    });
    attachments.events.subscribe(({ tabId }, method, { guid = "", url = "" }) => {
      if (method !== "Page.downloadWillBegin") return;
      this.begun.set(guid, { tabId, url, at: Date.now() });
      for (const old of [...this.begun.keys()].slice(0, -REMEMBERED)) this.begun.delete(old);
    });
  }

  private lookUp({ tabId, guid }: DownloadRef): Begun {
    const download = this.begun.get(guid);
    if (download?.tabId !== tabId) throw failed("this tab began no such download");
    return download;
  }

  private async itemOf(download: Begun): Promise<chrome.downloads.DownloadItem | undefined> {
    if (download.id !== undefined) return (await chrome.downloads.search({ id: download.id }))[0];
    const taken = new Set([...this.begun.values()].map(({ id }) => id));
    const startedAfter = new Date(download.at - CLOCK_SLACK_MS).toISOString();
    const recent = await chrome.downloads.search({ startedAfter, orderBy: ["-startTime"] });
    const item = recent.find(({ id, url, finalUrl }) => !taken.has(id) && [url, finalUrl].includes(download.url));
    download.id = item?.id;
    return item;
  }

  async finished(ref: DownloadRef, signal: AbortSignal): Promise<Download> {
    for (const download = this.lookUp(ref); ; ) {
      const changed = this.change.promise;
      const item = await this.itemOf(download);
      const danger = item && item.danger !== "safe" ? item.danger : undefined;
      if (item?.state === "complete") return { path: item.filename, mime: item.mime, danger };
      if (item?.state === "interrupted") throw failed(`the download broke off: ${item.error}`);
      if (danger && danger !== "accepted")
        throw failed(`the browser holds the download back as "${danger}", for the person to decide`);
      await unlessAborted(changed, signal);
    }
  }

  async remove(ref: DownloadRef): Promise<void> {
    const { id } = this.lookUp(ref);
    if (id === undefined) return;
    await chrome.downloads.cancel(id).catch(ignore);
    await chrome.downloads.removeFile(id).catch(ignore);
    await chrome.downloads.erase({ id });
  }
}
