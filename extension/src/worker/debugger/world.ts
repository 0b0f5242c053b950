// One script world of one document, and the page script in it.

import { type Batch, OTHER_DOCUMENT } from "../../batch";
import type { Wants } from "../../page/kept/page";
import type { DocumentReport } from "../../page/secrets";
import type { CaptureArgs, Locator, Outline, PageResult } from "../../protocol.gen";
import { DocumentGone, ignore, messageOf } from "../refusal";
import { Context } from "./context";
import { Listeners } from "./listeners";
import { provideSheets } from "./sheets";

export type Answer = PageResult & { report?: DocumentReport };

const SMALL_CAPTURE = 8000;
/** The errors of a document that had gone before a command came, and of one that went while it ran. */
const GONE_BEFORE = new RegExp(`uniqueContextId not found|frame is gone|${OTHER_DOCUMENT}`);
const GONE = /Cannot find context|context was destroyed|navigated or closed|No frame|Session with given id/i;

export function refuseIfNotRun(error: unknown): never {
  throw GONE_BEFORE.test(messageOf(error)) ? new DocumentGone() : error;
}

export function isGone(error: unknown): boolean {
  return [GONE, GONE_BEFORE].some((pattern) => pattern.test(messageOf(error)));
}

/** Turns the error of a document that has gone into an answer, and throws any other. */
export function answerIfGone(error: unknown): Answer {
  if (!isGone(error)) throw error;
  return { document: "", nodes: 0, obstacle: { reason: "document_gone", message: "the page changed" } };
}

export class World extends Context {
  /** The token with which its document last answered, until the frame navigates. */
  token: string | undefined;
  /** The address by which its document is judged, once it has answered. Null if that cannot be told. */
  source: string | null | undefined;
  /** The last recount that had begun when it was announced. */
  count = 0;
  /** The stamp of the secrets that were masked in its last capture. */
  maskedFor = "";
  /** The worlds of the same process. */
  neighbours = (): Context[] => [];
  /** The frames that its iframe elements were last found to hold. */
  readonly innerFrames = new Map<string, string>();
  private readonly listeners = new Listeners(this, () => this.neighbours());
  private installed: Promise<unknown> | undefined;
  /** Whether its last capture was so small that repeating one costs little. */
  private small = false;
  /** Whether its last capture was kept, so that the next reads only what has changed. */
  private kept = false;
  private wantsListeners = true;

  install(script: Promise<string>): Promise<unknown> {
    this.installed ??= script.then((expression) => this.evaluate({ expression }));
    return this.installed;
  }

  /** Only the first call may pass an element along, and only the last be a capture. */
  async call(batch: Batch): Promise<Answer[]> {
    if (batch.calls.some((call) => call.function === "hoverTitles")) await this.listeners.note(["hover"]);
    if (batch.calls[0]?.function !== "beginFill") return this.callAll(batch);
    // A fill must know whether the page hears keys. It is begun meanwhile, and again if that was news.
    const [answers, isNews] = await Promise.all([this.callAll(batch), this.listeners.noteKeys()]);
    return isNews ? [...(await this.callAtOnce(batch, batch.calls.slice(0, 1))), ...answers.slice(1)] : answers;
  }

  private callAll(batch: Batch): Promise<Answer[]> {
    const last = batch.calls.at(-1);
    if (last?.function !== "capture") return this.callAtOnce(batch);
    const readsChanges = this.kept && (last.args as CaptureArgs).keep === "changes";
    return readsChanges ? this.callAndCaptureChanges(batch) : this.callAndCapture(batch);
  }

  /** Runs one of the page script's entries that are the worker's own, and closed to the daemon. */
  async invoke<Result>(entry: string, argument?: unknown, selectors?: string[]): Promise<Result> {
    const { value } = await this.run("invoke", [{ value: entry }, { value: argument }, { value: selectors }]);
    return JSON.parse(value as string);
  }

  /** Asks for the id of the frame inside an iframe element, which a number finds among those surveyed. */
  async frameOf(owner: Locator | number): Promise<string> {
    const { objectId } = await this.run("frameOwner", [{ value: owner }]);
    const { node } = await this.send<{ node: { frameId?: string } }>("DOM.describeNode", { objectId });
    this.release({ objectId });
    return node.frameId ?? "";
  }

  private async callAtOnce(batch: Batch, calls = batch.calls): Promise<Answer[]> {
    const [first] = calls;
    if (!first) return [];
    const element = first.backendNodeId ? [await this.resolve(first.backendNodeId)] : [];
    const json = (await this.run("call", [{ value: JSON.stringify({ ...batch, calls }) }, ...element])).value as string;
    const answers: (Answer & { wants?: Wants })[] = JSON.parse(json);
    const { wants, value } = answers.at(-1) ?? {};
    if (wants) {
      const { edition } = (value ?? {}) as Partial<Outline>;
      if ((calls.at(-1)?.args as CaptureArgs | undefined)?.keep) this.kept = edition !== undefined;
      this.small = !edition && json.length < SMALL_CAPTURE;
      this.wantsListeners = wants.listeners;
      provideSheets(this, wants.sheets).catch(ignore);
    }
    return answers.map(({ wants: _, ...answer }) => answer);
  }

  /** Looking for listeners takes in the whole page, so it waits until elements have changed. */
  private async callAndCaptureChanges(batch: Batch): Promise<Answer[]> {
    const answers = await this.callAtOnce(batch);
    try {
      if (this.wantsListeners && (await this.listeners.note()))
        answers.splice(-1, 1, ...(await this.callAtOnce(batch, batch.calls.slice(-1))));
      return answers;
    } catch (error) {
      return [...answers.slice(0, -1), answerIfGone(error)];
    }
  }

  /** A capture must know of every listener. A small page is captured meanwhile, and again if some were new. */
  private async callAndCapture(batch: Batch): Promise<Answer[]> {
    const { calls } = batch;
    const early = this.small;
    const calling = this.callAtOnce(batch, early ? calls : calls.slice(0, -1));
    const lookup = early ? this.listeners.note().catch(() => true) : Promise.resolve(true);
    // The lookup is sent second, and is too old only if it overtakes a call that waits for the page.
    const overtook = await Promise.race([calling.then(() => false), lookup.then(() => true)]);
    const answers = await calling;
    const others = answers.slice(0, calls.length - 1);
    try {
      const outdated = await lookup;
      const foundLater = (overtook || outdated) && (await this.listeners.note());
      return outdated || foundLater ? [...others, ...(await this.callAtOnce(batch, calls.slice(-1)))] : answers;
    } catch (error) {
      return [...others, answerIfGone(error)];
    }
  }
}
