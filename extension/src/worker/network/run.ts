// The requests of one capture, within a bound on memory.

import type { DebugBody, DebugRequest, DebugRun } from "../../protocol.gen";
import type { Shape } from "./events";

/** How many requests a capture holds. */
//bsk:limit kept
const MAX_REQUESTS = 2000;
/** How many characters a capture holds. Bodies make room before requests do. */
//bsk:limit kept
const MAX_BYTES = 8 << 20;
/** The daemon shows 64 Ki characters. The rest lets it know a secret that begins in those. */
const MAX_BODY = (64 + 12) << 10;

export type Side = "request_body" | "response_body";

export interface Entry {
  request: DebugRequest;
  /** The address by which the document that sent it is judged. */
  sender: string | null;
  /** On the browser's clock, in seconds. */
  began: number;
  /** Resolves once the browser has been asked for each body that it has so far. */
  read: Promise<unknown>;
  /** Set for an answer whose end may never be told, with the timer that waits for that. */
  unstored?: Shape;
  timer?: ReturnType<typeof setTimeout>;
  hadData?: boolean;
  size: number;
}

export class Run {
  /** By sequence number, the oldest first. */
  readonly entries = new Map<number, Entry>();
  /** Those that have not ended, by the browser's id. */
  readonly open = new Map<string, Entry>();
  private sequence = 0;

  constructor(readonly info: DebugRun) {}

  add(browsersId: string, request: Omit<DebugRequest, "id">, sender: string | null, began: number): Entry {
    const [sequence, { id }] = [++this.sequence, this.info];
    const named = { id: `${id}:n${sequence}`, run_id: id, sequence, ...request };
    const entry = { request: named, sender, began, read: Promise.resolve(), size: 0 };
    this.entries.set(sequence, entry);
    this.open.set(browsersId, entry);
    this.update(entry, {});
    return entry;
  }

  setBody(entry: Entry, side: Side, text: string): void {
    // A slice would keep the whole text alive. The ellipsis says that a cookie may have been cut here.
    const body: DebugBody =
      text.length > MAX_BODY
        ? { state: "truncated", text: structuredClone(`${text.slice(0, MAX_BODY)}…`) }
        : { state: text ? "available" : "empty", text };
    this.update(entry, { [side]: body });
  }

  update(entry: Entry, change: Partial<DebugRequest>): void {
    if (!this.entries.has(entry.request.sequence ?? 0)) return;
    this.resize(entry, change);
    // Bodies make room first, since a list of requests is worth more.
    for (const old of this.entries.values()) {
      if (this.info.bytes <= MAX_BYTES) break;
      for (const side of ["request_body", "response_body"] as const)
        if (old.request[side]?.text)
          this.resize(old, { [side]: { state: "evicted", reason: "later ones took its room" } });
    }
    for (const [sequence, old] of this.entries) {
      if (this.info.bytes <= MAX_BYTES && this.entries.size <= MAX_REQUESTS) break;
      this.entries.delete(sequence);
      this.info.bytes -= old.size;
      this.info.dropped = (this.info.dropped ?? 0) + 1;
    }
    for (const id of this.open.keys().take(Math.max(this.open.size - MAX_REQUESTS, 0))) this.open.delete(id);
    this.info.requests = this.entries.size;
  }

  private resize(entry: Entry, change: Partial<DebugRequest>): void {
    const size = JSON.stringify(Object.assign(entry.request, change)).length;
    this.info.bytes += size - entry.size;
    entry.size = size;
  }

  /** Ends the requests whose end will not be heard of. */
  interrupt(reason: string, isLost = (_browsersId: string, _entry: Entry): boolean => true): void {
    for (const [id, entry] of this.open) {
      if (!isLost(id, entry)) continue;
      this.open.delete(id);
      this.update(entry, { state: "interrupted", response_body: { state: "unavailable", reason } });
    }
  }
}
