// Keeps the search for a document's labelled secrets up to date. On a large page, a change has only its surroundings
// searched, unless they have anything to do with a secret.

import { knownShadowRoots, removesElements } from "../dom";
import { closest } from "./context";
import { COPIES, type Findings, Search } from "./labelled";

/** A page with fewer texts is searched whole. So is one with more secrets, of which some may have gone. */
const MIN_TEXTS = 500;
const MAX_SECRETS = 100;
const MAX_RECORDS = 50;
/** So many texts before a change and after it may mean something else now, and so many more may say what. */
const REACH = 24;
const WATCHED = { subtree: true, childList: true, characterData: true, attributeFilter: COPIES };

let last: { search: Search; observer: MutationObserver; records: MutationRecord[] } | undefined;
const parsed = new WeakMap<Document, Search>();

/** Makes a document of markup, in which nothing loads or runs. */
export function parseMarkup(markup: string): Document {
  const page = new DOMParser().parseFromString(markup, "text/html");
  parsed.set(page, new Search().ofRoots([page]));
  return page;
}

/** The nodes that follow one, or that come before it, up to the one for which isLast holds. */
function nodesFrom(start: Node, way: "nextNode" | "previousNode", isLast: (node: Node) => boolean): Node[] {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  const nodes: Node[] = [];
  walker.currentNode = start;
  for (let node = walker[way](); node; node = isLast(node) ? null : walker[way]()) nodes.push(node);
  return way === "nextNode" ? nodes : nodes.reverse();
}

function textsFrom(start: Node, way: "nextNode" | "previousNode", count = REACH): Node[] {
  let left = count;
  const isRead = (node: Node): boolean =>
    node instanceof Text && /\S/.test(node.data) && !closest(node, "script, style, noscript, textarea");
  return nodesFrom(start, way, (node) => isRead(node) && --left === 0);
}

const endOf = (node: Node): Node => (node.lastChild ? endOf(node.lastChild) : node);

/** The nodes that a mutation has changed or added, after the one before them. Undefined if they have since gone elsewhere. */
function nodesOf({ type, target, addedNodes, previousSibling }: MutationRecord): Node[] | undefined {
  if (type !== "childList") return [target];
  if ([previousSibling, ...addedNodes].some((node) => node && node.parentNode !== target && node.isConnected))
    return undefined;
  const added = [...addedNodes].filter((node) => node.isConnected);
  const within = (root: Node): Node[] => {
    const inner = root.hasChildNodes() ? nodesFrom(root, "nextNode", (node) => !root.contains(node)) : [];
    return [root, ...inner.filter((node) => root.contains(node))];
  };
  if (added.length > 0) return added.flatMap(within);
  // If the one before has gone too, its own record tells where.
  return previousSibling ? (previousSibling.isConnected ? [endOf(previousSibling)] : []) : [target];
}

function searchAround(changed: Node[]): Search {
  const [first, final] = [changed[0] as Node, changed.at(-1) as Node];
  const part = [...textsFrom(first, "previousNode"), ...changed, ...textsFrom(final, "nextNode")];
  const before = textsFrom(part[0] as Node, "previousNode");
  // The title of a table may say what is in any of its rows.
  const table = closest(before[0] ?? first, "table, [role=table], [role=grid]");
  const title = table ? [...textsFrom(table, "previousNode"), table, ...textsFrom(table, "nextNode", 1)] : [];
  const isRead = (node: Node): boolean => node instanceof Element || node instanceof Text;
  const earlier = title.filter((node) => !before.includes(node) && !part.includes(node));
  return new Search().ofPart([...earlier, ...before], part.filter(isRead), textsFrom(part.at(-1) as Node, "nextNode"));
}

/** Brings a search up to date, unless it takes one of the whole document. */
function update(search: Search, records: MutationRecord[]): boolean {
  if (search.size < MIN_TEXTS || search.hasCodes || search.secrets.length > MAX_SECRETS) return false;
  if (
    records.length > MAX_RECORDS ||
    search.roots.values().some((root) => root instanceof ShadowRoot && !root.isConnected)
  )
    return false;
  // Typing changes one place many times.
  const searched = new Set<Node | undefined>();
  for (const record of records) {
    if (!record.target.isConnected) {
      if (record.target.ownerDocument !== document) return false; // a template's content
      continue;
    }
    const changed = record.target.getRootNode() === document ? nodesOf(record) : undefined;
    if (changed?.length === 1 && searched.has(changed[0])) continue;
    searched.add(changed?.[0]);
    const near = changed && changed.length > 0 ? searchAround(changed) : undefined;
    if (!changed || near?.isOrdinary === false) return false;
    for (const [field, labels] of near?.fields ?? []) search.fields.set(field, labels);
  }
  if (records.some(removesElements))
    for (const field of search.fields.keys())
      if (!field.isConnected && field.ownerDocument === document) search.fields.delete(field);
  return true;
}

function forget(): void {
  last?.observer.disconnect();
  last = undefined;
}

/** Returns what the document shows under a label, or one from parseMarkup does. */
export function findings(page = document): Findings {
  const done = parsed.get(page);
  if (done) return done;
  const roots = knownShadowRoots();
  if (last && roots.every((root) => last?.search.roots.has(root))) {
    const records = [...last.records.splice(0), ...last.observer.takeRecords()];
    if (records.length === 0 || update(last.search, records)) return last.search;
  }
  forget();
  const records: MutationRecord[] = [];
  const observer = new MutationObserver((more) => {
    if (records.length + more.length > MAX_RECORDS) forget();
    else records.push(...more);
  });
  last = { search: new Search().ofRoots([document, ...roots]), observer, records };
  for (const root of last.search.roots) observer.observe(root, WATCHED);
  return last.search;
}
