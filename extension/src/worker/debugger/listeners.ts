// Tells the page script which elements have listeners. A script cannot see them, and one may be all
// that makes an element clickable.

import type { Listened } from "../../page/listening";
import { ignore } from "../refusal";
import type { Context, Evaluated, Remote } from "./context";

type Gesture = Exclude<Listened, "all">;
type Root = "document" | "window";

interface Listener {
  type: string;
  backendNodeId?: number;
}

type Found = { objectId?: string; listeners: Listener[] };

const EVENTS: Record<Gesture, string[]> = {
  click: ["click", "dblclick", "mousedown", "pointerdown", "mouseup", "pointerup"],
  drop: ["drop", "dragover"],
  wheel: ["wheel", "mousewheel"],
  hover: ["mouseenter", "mouseover", "pointerenter", "pointerover"],
};
/** How many more elements with a listener each observation notes. Each costs a call; past this, the pointer cursor has to do. */
//bsk:limit page
const MAX_LISTENERS = 1000;
/** An element that hears so many kinds of event is the root of a framework. */
const ALL_KINDS = 40;
const FOR_CAPTURE: Gesture[] = ["click", "drop", "wheel"];

function listenedBy(listeners: Listener[], gestures: Gesture[]): Listened[] {
  const types = new Set(listeners.map(({ type }) => type));
  if (types.size >= ALL_KINDS) return ["click", "all"];
  return gestures.filter((gesture) => EVENTS[gesture].some((type) => types.has(type)));
}

export class Listeners {
  private readonly roots: Partial<Record<Root, Promise<Evaluated>>> = {};
  private readonly unsent: Partial<Record<Root, Promise<Found>>> = {};
  private hearsKeys = false;
  /** What the page script has been told of each node. */
  private readonly noted = new Map<number, Listened[]>();

  constructor(
    private readonly world: Context,
    private readonly neighbours: () => Context[],
  ) {}

  /** Says whether any was new. */
  async note(gestures = FOR_CAPTURE): Promise<boolean> {
    const { world, noted } = this;
    const { objectId, listeners } = await this.listenersOf("document");
    const fresh = new Map<number, Listened[]>();
    for (const [node, its] of Map.groupBy(listeners, ({ backendNodeId }) => backendNodeId ?? 0)) {
      const untold = listenedBy(its, gestures).filter((gesture) => !noted.get(node)?.includes(gesture));
      if (untold.length > 0 && fresh.size < MAX_LISTENERS) fresh.set(node, untold);
    }
    if (fresh.size === 0) return false;
    const own = await this.withoutFramed([...fresh.keys()], objectId);
    const resolved = await Promise.all(own.map((node) => world.resolve(node).catch(ignore)));
    const elements = resolved.filter((remote): remote is Remote => remote?.objectId !== undefined);
    const heard = own.filter((_, i) => resolved[i]?.objectId !== undefined).map((node) => fresh.get(node));
    await world.run("noteListeners", [{ value: heard }, ...elements]);
    for (const [node, told] of fresh) noted.set(node, [...(noted.get(node) ?? []), ...told]);
    for (const element of elements) world.release(element);
    return true;
  }

  /** Says whether the page script had to be told that something listens for keys. If nothing does, a text can go in at once. */
  async noteKeys(): Promise<boolean> {
    if (this.hearsKeys) return false;
    const found = await Promise.all([this.listenersOf("document"), this.listenersOf("window")]);
    if (!found.some(({ listeners }) => listeners.some(({ type }) => type.startsWith("key")))) return false;
    await this.world.run("noteKeyListener", []);
    this.hearsKeys = true;
    return true;
  }

  /** Those of the document include those of all that is in it. Callers share the question until it is sent. */
  private listenersOf(root: Root): Promise<Found> {
    this.unsent[root] ??= Promise.resolve().then(() => {
      this.unsent[root] = undefined;
      return this.ask(root);
    });
    return this.unsent[root];
  }

  private async ask(root: Root): Promise<Found> {
    const { world } = this;
    // Asked about the document as an isolated world sees it, the renderer later crashes.
    const page = this.neighbours().findLast(({ kind, frameId }) => kind === "page" && frameId === world.frameId);
    if (!page) return { listeners: [] };
    this.roots[root] ??= page.evaluate({ expression: root });
    const { objectId } = (await this.roots[root]).result;
    const query = { objectId, depth: -1, pierce: true };
    return { objectId, ...(await world.send<{ listeners: Listener[] }>("DOMDebugger.getEventListeners", query)) };
  }

  /**
   * Listeners are also listed for the frames inside a document. A frame's element that is handed to
   * this world takes this frame's classes for good, and its own frame no longer knows it for an element.
   */
  private async withoutFramed(nodes: number[], documentId: string | undefined): Promise<number[]> {
    const { world } = this;
    if (this.neighbours().every(({ frameId }) => frameId === world.frameId)) return nodes;
    // A node resolves in its own frame's context, which an object's id names in its second part.
    const contextOf = (objectId: string | undefined): string | undefined => objectId?.split(".")[1];
    const isOwn = async (backendNodeId: number): Promise<boolean> => {
      const { object } = await world.send<{ object: Remote }>("DOM.resolveNode", { backendNodeId });
      world.release(object);
      return contextOf(object.objectId) === contextOf(documentId);
    };
    const verdicts = await Promise.all(nodes.map((node) => isOwn(node).catch(ignore)));
    return nodes.filter((_, i) => verdicts[i]);
  }
}
