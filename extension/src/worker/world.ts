// One script world of one document, and the page script in it.

import { type Batch, OTHER_DOCUMENT } from "../batch";
import type { Aside } from "../page/secrets";
import type { Locator, PageResult } from "../protocol.gen";
import type { Attachment } from "./attachment";
import { Listeners } from "./listeners";
import { DocumentGone, ignore, messageOf } from "./refusal";

export type Answer = PageResult & { aside?: Aside };

export interface Remote {
  objectId?: string;
  value?: unknown;
}

export interface Evaluated {
  result: Remote;
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

/** What the browser says of a world. */
export interface Context {
  id: number;
  uniqueId: string;
  frameId: string;
  /** The DevTools session of the frame's process. */
  sessionId: string | undefined;
  kind: "page" | "content" | "fallback";
  origin: string;
}

const SMALL_CAPTURE = 8000;
/** The errors of a document that had gone before a command came, and of one that went while it ran. */
const GONE_BEFORE = new RegExp(`uniqueContextId not found|frame is gone|${OTHER_DOCUMENT}`);
const GONE = /Cannot find context|context was destroyed|navigated or closed|No frame|Session with given id/i;

let source: Promise<string> | undefined;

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

export class World {
  /** The token with which its document last answered, until the frame navigates. */
  token: string | undefined;
  /** The address by which its document is judged, once it has answered. Null if that cannot be told. */
  source: string | null | undefined;
  private readonly listeners: Listeners;
  private installed: Promise<unknown> | undefined;
  /** Whether its last capture was so small that repeating one costs little. */
  private small = false;

  /** Neighbours are the worlds of the same process. Count is the last recount begun before it was announced. */
  constructor(
    private readonly tab: Attachment,
    readonly context: Context,
    public count: number,
    neighbours: () => Context[],
  ) {
    this.listeners = new Listeners(this, neighbours);
  }

  send<Result>(method: string, params: object): Promise<Result> {
    return this.tab.send(method, params, this.context.sessionId);
  }

  async install(): Promise<void> {
    source ??= fetch("page.js").then((response) => response.text());
    this.installed ??= source.then((expression) =>
      this.send("Runtime.evaluate", { expression, uniqueContextId: this.context.uniqueId }),
    );
    await this.installed;
  }

  /** Only the first call may pass an element along, and only the last be a capture. */
  async call(batch: Batch): Promise<Answer[]> {
    if (batch.calls.some((call) => call.function === "hoverTitles")) await this.listeners.note("hover");
    return batch.calls.at(-1)?.function === "capture" ? this.callAndCapture(batch) : this.callAtOnce(batch);
  }

  /** Runs one of the page script's entries that are the worker's own, and closed to the daemon. */
  async invoke<Result>(entry: string, argument?: unknown, selectors?: string[]): Promise<Result> {
    const { value } = await this.run("invoke", [{ value: entry }, { value: argument }, { value: selectors }]);
    return JSON.parse(value as string);
  }

  /** Returns the id of the frame inside an iframe element, which a number finds among those surveyed. */
  async frameOf(owner: Locator | number): Promise<string> {
    const element = await this.run(typeof owner === "number" ? "surveyedFrame" : "element", [{ value: owner }]);
    const { node } = await this.send<{ node: { frameId?: string } }>("DOM.describeNode", {
      objectId: element.objectId,
    });
    this.release(element);
    return node.frameId ?? "";
  }

  private async callAtOnce(batch: Batch, calls = batch.calls): Promise<Answer[]> {
    const [first] = calls;
    if (!first) return [];
    const element = first.backendNodeId ? [await this.resolve(first.backendNodeId)] : [];
    const json = (await this.run("call", [{ value: JSON.stringify({ ...batch, calls }) }, ...element])).value as string;
    if (calls.at(-1)?.function === "capture") this.small = json.length < SMALL_CAPTURE;
    return JSON.parse(json);
  }

  /** A capture must know of every listener. A small page is captured meanwhile, and again if some were new. */
  private async callAndCapture(batch: Batch): Promise<Answer[]> {
    const { calls } = batch;
    const early = this.small;
    const calling = this.callAtOnce(batch, early ? calls : calls.slice(0, -1));
    const lookup = early ? this.listeners.note("click").catch(() => true) : Promise.resolve(true);
    // The lookup is sent second, and is too old only if it overtakes a call that waits for the page.
    const overtook = await Promise.race([calling.then(() => false), lookup.then(() => true)]);
    const answers = await calling;
    const others = answers.slice(0, calls.length - 1);
    try {
      const outdated = await lookup;
      const foundLater = (overtook || outdated) && (await this.listeners.note("click"));
      return outdated || foundLater ? [...others, ...(await this.callAtOnce(batch, calls.slice(-1)))] : answers;
    } catch (error) {
      return [...others, answerIfGone(error)];
    }
  }

  /** Runs one of the page script's entries. */
  async run(entry: string, args: Remote[]): Promise<Remote> {
    const { result, exceptionDetails } = await this.send<Evaluated>("Runtime.callFunctionOn", {
      functionDeclaration: `(...args) => bskPage.${entry}(...args)`,
      arguments: args,
      uniqueContextId: this.context.uniqueId,
      awaitPromise: entry === "call" || entry === "invoke",
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result;
  }

  async resolve(backendNodeId: number): Promise<Remote> {
    const params = { backendNodeId, executionContextId: this.context.id };
    const { object } = await this.send<{ object: Remote }>("DOM.resolveNode", params);
    return { objectId: object.objectId };
  }

  release({ objectId }: Remote): void {
    void this.send("Runtime.releaseObject", { objectId }).catch(ignore);
  }
}
