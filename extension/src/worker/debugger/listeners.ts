// Tells the page script which elements have listeners. A script cannot see them, and one may be all
// that makes an element clickable.

import { ignore } from "../refusal";
import type { Context, Evaluated, Remote } from "./context";

type Gesture = "click" | "hover";
type Root = "document" | "window";

interface Listener {
  type: string;
  backendNodeId?: number;
}

const EVENTS: Record<Gesture, string[]> = {
  click: ["click", "dblclick", "mousedown", "pointerdown"],
  hover: ["mouseenter", "mouseover", "pointerenter", "pointerover"],
};
/** Each noted listener costs a call. Past this many, the pointer cursor has to do. */
const MAX_LISTENERS = 1000;

export class Listeners {
  private readonly roots: Partial<Record<Root, Promise<Evaluated>>> = {};
  private hearsKeys = false;
  /** The nodes that the page script has been told of. */
  private readonly noted: Record<Gesture, Set<number>> = { click: new Set(), hover: new Set() };

  constructor(
    private readonly world: Context,
    private readonly neighbours: () => Context[],
  ) {}

  /** Says whether any was new. */
  async note(gesture: Gesture): Promise<boolean> {
    const { world } = this;
    const { objectId, listeners } = await this.listenersOf("document");
    const nodes = new Set(
      listeners.filter(({ type }) => EVENTS[gesture].includes(type)).map((l) => l.backendNodeId ?? 0),
    );
    const fresh = [...nodes.difference(this.noted[gesture])].slice(0, MAX_LISTENERS);
    if (fresh.length === 0) return false;
    const own = await this.withoutFramed(fresh, objectId);
    const resolved = await Promise.all(own.map((node) => world.resolve(node).catch(ignore)));
    const elements = resolved.filter((remote): remote is Remote => remote?.objectId !== undefined);
    await world.run("noteListeners", [{ value: gesture }, ...elements]);
    for (const node of fresh) this.noted[gesture].add(node);
    for (const element of elements) world.release(element);
    return true;
  }

  /** Tells the page script if anything in the document listens for keys. If nothing does, a text can go in at once. */
  async noteKeys(): Promise<void> {
    if (this.hearsKeys) return;
    const found = await Promise.all([this.listenersOf("document"), this.listenersOf("window")]);
    if (!found.some(({ listeners }) => listeners.some(({ type }) => type.startsWith("key")))) return;
    await this.world.run("noteKeyListener", []);
    this.hearsKeys = true;
  }

  /** Those of the document include those of all that is in it. */
  private async listenersOf(root: Root): Promise<{ objectId?: string; listeners: Listener[] }> {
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
