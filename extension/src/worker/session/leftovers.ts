// Deletes the files that sessions downloaded into a dedicated profile and never fetched. In the
// person's everyday browser they are in plain sight, and may be what the person asked for.

import { ignore } from "../refusal";
import { type Leftover, loadLeftovers, writtenConfig } from "../settings";
import type { Session, Sessions } from "./sessions";

export async function removeDownload(id: number): Promise<void> {
  await chrome.downloads.cancel(id).catch(ignore);
  await chrome.downloads.removeFile(id).catch(ignore);
  await chrome.downloads.erase({ id });
}

/** How often a file is looked for. Just after its start, the browser may not have read its history yet. */
const MAX_MISSES = 60;
const LOOK_AGAIN_MS = 1000;

export class Leftovers {
  /** It outlives the browser, whose crash ends sessions unheard. */
  private readonly stored = loadLeftovers();
  private readonly dedicated = writtenConfig().then((config) => config?.profile !== undefined);
  private sweptFor: string | undefined;
  private retry: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly sessions: Sessions) {
    sessions.changed.subscribe(() => void this.sweep());
    void sessions.loaded.then(() => this.sweep());
  }

  /** Notes a file. Of a session's files, only the latest are kept. */
  async add(session: Session, { id, startTime }: chrome.downloads.DownloadItem, kept: number): Promise<void> {
    if (!(await this.dedicated)) return;
    const { files } = await this.stored.value;
    files.push({ session: session.id, id, startTime, misses: 0 });
    await this.stored.save();
    await this.delete(files.filter((file) => file.session === session.id).slice(0, session.ended ? undefined : -kept));
  }

  async forget(id: number): Promise<void> {
    const stored = await this.stored.value;
    stored.files = stored.files.filter((file) => file.id !== id);
    await this.stored.save();
  }

  private async sweep(): Promise<void> {
    const open = this.sessions.all().map(({ id }) => id);
    if (open.join() === this.sweptFor) return;
    this.sweptFor = open.join();
    await this.deleteOrphans();
  }

  private async deleteOrphans(): Promise<void> {
    const stored = await this.stored.value;
    const orphans = () => stored.files.filter(({ session }) => !this.sessions.get(session));
    await this.delete(orphans());
    clearTimeout(this.retry);
    if (orphans().length > 0) this.retry = setTimeout(() => void this.deleteOrphans(), LOOK_AGAIN_MS);
  }

  private async delete(files: Leftover[]): Promise<void> {
    for (const file of files) {
      const [item] = await chrome.downloads.search({ id: file.id });
      // Once its history is cleared, the browser gives the same ids to other files.
      if (item?.startTime === file.startTime) await removeDownload(file.id);
      await (item || ++file.misses >= MAX_MISSES ? this.forget(file.id) : this.stored.save());
    }
  }
}
