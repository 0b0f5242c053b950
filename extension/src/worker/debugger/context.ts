// One script context of one document, as the browser tells of it.

import { ignore } from "../refusal";

/** A tab with the debugger attached. A session id names an out-of-process frame. */
export interface Debuggee {
  readonly tabId: number;
  /** That of its main frame. */
  readonly frameId: string;
  send<Result>(method: string, params?: object, sessionId?: string): Promise<Result>;
}

/** The fields of DevTools events that the extension itself reads. */
export interface EventParams
  extends Partial<Record<"sessionId" | "frameId" | "url" | "name" | "payload" | "type" | "message", string>> {
  frame?: { id: string; parentId?: string; url: string };
  context?: Announced & { name: string; auxData?: { frameId?: string; isDefault?: boolean } };
  executionContextUniqueId?: string;
  targetInfo?: { type: string; url: string };
  waitingForDebugger?: boolean;
  headers?: Record<string, string>;
  result?: boolean;
  suggestedFilename?: string;
}

type Announced = { id: number; uniqueId: string; origin: string };

export interface Remote {
  objectId?: string;
  value?: unknown;
}

export interface Evaluated {
  result: Remote;
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

export class Context {
  constructor(
    private readonly tab: Debuggee,
    /** The DevTools session of the frame's process. */
    readonly sessionId: string | undefined,
    readonly frameId: string,
    readonly kind: "page" | "content" | "fallback",
    readonly announced: Announced,
  ) {}

  send<Result>(method: string, params: object = {}): Promise<Result> {
    return this.tab.send(method, params, this.sessionId);
  }

  /** Runs a script here or nowhere, even if the browser holds it back until the next document. */
  evaluate(params: object): Promise<Evaluated> {
    return this.send("Runtime.evaluate", { ...params, uniqueContextId: this.announced.uniqueId });
  }

  /** Runs one of the page script's entries. */
  async run(entry: string, args: Remote[]): Promise<Remote> {
    const { result, exceptionDetails } = await this.send<Evaluated>("Runtime.callFunctionOn", {
      functionDeclaration: `(...args) => bskPage.${entry}(...args)`,
      arguments: args,
      uniqueContextId: this.announced.uniqueId,
      awaitPromise: entry === "call" || entry === "invoke",
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result;
  }

  async resolve(backendNodeId: number): Promise<Remote> {
    const params = { backendNodeId, executionContextId: this.announced.id };
    const { object } = await this.send<{ object: Remote }>("DOM.resolveNode", params);
    return { objectId: object.objectId };
  }

  release({ objectId }: Remote): void {
    void this.send("Runtime.releaseObject", { objectId }).catch(ignore);
  }
}
