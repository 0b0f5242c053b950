// Knows a tab's script worlds, and finds or makes for each frame one that the page cannot see into.

import type { Identity } from "../../page/identity";
import type { DocumentRef, Locator } from "../../protocol.gen";
import { within } from "../../time";
import { DocumentGone, ignore } from "../refusal";
import type { Debuggee, EventParams } from "./context";
import { FRAME_WAIT_MS, Injections, injectInto } from "./injections";
import { openersSource, ownSource, parentOf, requestedSource } from "./source";
import { isGone, World } from "./world";

const FALLBACK_WORLD = "bsk fallback";
const MAX_TOKENS = 256;
const MAX_INNER_FRAMES = 2048;

export class Worlds {
  /** Resolves once the main frame's process has told of the worlds that it already had. */
  announced: Promise<void> = Promise.resolve();
  /** How many documents have arrived in any of the frames. */
  navigations = 0;
  private worlds: World[] = [];
  /** The latest documents to answer, by their tokens, also those that have gone. */
  private readonly answered = new Map<string, World>();
  private counts = 0;
  private injections: Injections | undefined;

  constructor(
    private readonly tab: Debuggee,
    private readonly scripts: { pageScript: Promise<string>; pageWorldScript: Promise<string> },
    /** Brings the list up to date, if a flood has its events switched off. */
    private readonly refresh: () => Promise<unknown> | undefined,
  ) {}

  onEvent(sessionId: string | undefined, method: string, params: EventParams): void {
    if (method === "Runtime.executionContextDestroyed")
      this.drop((w) => w.announced.uniqueId === params.executionContextUniqueId);
    if (method === "Runtime.executionContextsCleared") this.drop((w) => w.sessionId === sessionId);
    if (method === "Target.detachedFromTarget") this.drop((w) => w.sessionId === params.sessionId);
    // Unlike the events of worlds, these also come while a flooded console is switched off.
    if (method === "Page.frameNavigated" || method === "Page.frameDetached") {
      if (params.frame) this.navigations++;
      const id = params.frame?.id ?? params.frameId;
      for (const world of this.worlds) if (id === this.tab.frameId || id === world.frameId) world.token = undefined;
    }
    if (method !== "Runtime.executionContextCreated" || !params.context) return;

    const { uniqueId, origin, name, auxData } = params.context;
    if (!auxData?.isDefault && origin !== location.origin && name !== FALLBACK_WORLD) return;
    const kind = auxData?.isDefault ? "page" : name === FALLBACK_WORLD ? "fallback" : "content";
    const known = this.worlds.find(({ announced }) => announced.uniqueId === uniqueId);
    const world = known ?? new World(this.tab, sessionId, auxData?.frameId ?? "", kind, params.context);
    world.count = this.counts;
    world.neighbours = () => this.inProcess(sessionId);
    if (!known) this.worlds.push(world);
  }

  private drop(gone: (world: World) => boolean): void {
    this.worlds = this.worlds.filter((world) => !gone(world));
  }

  /** Has a DevTools session announce its worlds again, and drops those whose end went unheard. */
  async recount(sessionId: string | undefined, announce: () => Promise<unknown>): Promise<void> {
    const count = ++this.counts;
    await announce();
    this.drop((world) => world.sessionId === sessionId && world.count < count);
  }

  /** Notes which document has answered in a world, and returns the address by which it is judged. */
  async identify(world: World, identity: Identity): Promise<string | null> {
    world.token = identity.token;
    this.answered.delete(identity.token);
    this.answered.set(identity.token, world);
    for (const old of [...this.answered.keys()].slice(0, -MAX_TOKENS)) this.answered.delete(old);
    world.source = ownSource(identity) ?? world.source ?? (await this.inheritedSource(world, identity));
    return world.source;
  }

  private async inheritedSource(world: World, identity: Identity): Promise<string | null> {
    if (world.frameId === this.tab.frameId) return openersSource(identity);
    const parent = await this.enter(await parentOf(world));
    const requested = !identity.url.startsWith("chrome-error:") && (await requestedSource(parent, world.frameId));
    const source = requested || (await this.identify(parent, await parent.invoke("identity")));
    // Had the parent navigated meanwhile, this document would have gone with it.
    await world.invoke("identity");
    return source;
  }

  /** Like identify, without a wait: null unless the document says it, or has answered before. */
  sourceOf(identity: Identity): string | null {
    return ownSource(identity) ?? this.answered.get(identity.token)?.source ?? null;
  }

  /** Returns the world that has answered with a document's token. The page is asked only if none has. */
  async of(document: DocumentRef): Promise<World> {
    if (this.answered.get(document.token)?.source === undefined) {
      try {
        const world = await this.enter(document.frameId);
        await this.identify(world, await world.invoke("identity"));
      } catch (error) {
        if (!isGone(error)) throw error;
      }
    }
    return this.current(document);
  }

  /** Like of, without a wait, for the last moment before input is sent. */
  current({ frameId, token }: DocumentRef): World {
    const world = this.answered.get(token);
    const shown = world?.token === token && world.frameId === (frameId || this.tab.frameId);
    if (!shown || !this.worlds.includes(world)) throw new DocumentGone();
    return world;
  }

  /** The world of a document's own scripts. */
  async pageWorld(document: DocumentRef): Promise<World> {
    await this.refresh();
    const { frameId, sessionId } = this.current(document);
    if (!this.find(frameId, "page")) {
      // A page that may run no scripts has no such world until somebody needs it.
      await this.tab.send("Runtime.evaluate", { expression: "0" }, sessionId);
      await this.refresh();
      this.current(document);
    }
    const world = this.find(frameId, "page");
    if (!world) throw new DocumentGone();
    return world;
  }

  /** Lets the page script learn of the timers and shadow roots of a frame's page. Without that, it waits blindly. */
  async watchPageWorld(frameId: string): Promise<void> {
    await this.find(frameId, "page")?.install(this.scripts.pageWorldScript).catch(ignore);
  }

  /** For calls at any moment: a document that arrives meanwhile must not be left with a fallback world. */
  async canEnter(frameId: string): Promise<boolean> {
    await this.announced;
    for (let tries = 0; tries < 3; tries++) {
      const began = Date.now();
      if (this.isEntered(frameId) || (await this.inject(frameId))) return true;
      if (Date.now() - began < FRAME_WAIT_MS) break; // it was not slow: the document takes no script
    }
    return false;
  }

  inProcess(sessionId: string | undefined): World[] {
    return this.worlds.filter((world) => world.sessionId === sessionId);
  }

  /** The origin of a frame's document as the browser last announced it, or "". */
  originOf(frameId: string | undefined): string {
    return this.worlds.findLast((world) => world.kind === "page" && world.frameId === frameId)?.announced.origin ?? "";
  }

  /** The pages' own worlds. */
  pages(): World[] {
    return this.worlds.filter(({ kind }) => kind === "page");
  }

  frameIds(): string[] {
    return this.pages().map(({ frameId }) => frameId);
  }

  private find(frameId: string, kind: World["kind"]): World | undefined {
    return this.worlds.findLast((world) => world.frameId === frameId && world.kind === kind);
  }

  isEntered(frameId: string): boolean {
    return this.worlds.some((world) => world.frameId === frameId && world.kind !== "page");
  }

  /** Returns the id of the frame inside an iframe element. An element keeps its frame for as long as that lasts. */
  async frameIn(parent: World, owner: Locator | number): Promise<string> {
    const key = JSON.stringify(owner);
    const known = parent.innerFrames.get(key);
    if (known && this.isEntered(known)) return known;
    const id = await parent.frameOf(owner);
    if (parent.innerFrames.size >= MAX_INNER_FRAMES) parent.innerFrames.clear();
    if (typeof owner === "number" || owner.node) parent.innerFrames.set(key, id);
    return id;
  }

  async enter(frame: string | undefined): Promise<World> {
    await this.announced;
    await this.refresh();
    const frameId = frame || this.tab.frameId;
    // A frame that has a fallback world keeps it, since its refs are there.
    const world = this.find(frameId, "fallback") ?? this.find(frameId, "content") ?? (await this.create(frameId));
    await world.install(this.scripts.pageScript);
    return world;
  }

  /**
   * Prefers the extension's content-script world, since only there can a script see into closed
   * shadow roots. Blank pages and error pages have none, and get a world from the debugger.
   */
  private async create(frameId: string): Promise<World> {
    const world = await this.inject(frameId);
    if (world) return world;

    const sessionId = this.find(frameId, "page")?.sessionId;
    await this.tab.send("Page.createIsolatedWorld", { frameId, worldName: FALLBACK_WORLD }, sessionId);
    await this.refresh();
    const fallback = this.find(frameId, "fallback");
    if (!fallback) throw new Error("the frame is gone");
    return fallback;
  }

  private async inject(frameId: string): Promise<World | undefined> {
    const { tabId } = this.tab;
    this.injections ??= new Injections(tabId, this);
    await (frameId === this.tab.frameId ? within(FRAME_WAIT_MS, injectInto({ tabId })) : this.injections.into(frameId));
    const sessionId = this.find(frameId, "page")?.sessionId;
    // The world's event may still be on its way, and comes before any later reply.
    if (!this.find(frameId, "content")) await this.tab.send("Runtime.getIsolateId", {}, sessionId);
    await this.refresh();
    return this.find(frameId, "content");
  }
}
