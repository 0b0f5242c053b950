// What the style sheets tell: which elements may show under the pointer, and which may have a ::before
// or an ::after. Asking each element for those would double the time of a capture.

import { shadowOf } from "../dom";
import { remembered } from "../memo";

const PSEUDO = /::(before|after)\b/g;
const HOVER = /:not\(:hover\)|(?<!\\):hover\b/g;
const SHOWS = /[{;] (display|visibility|opacity|position|left|right|top|transform|(max-)?(height|width)|clip(-path)?):/;
/** Where the sheets do not tell, so many elements of each kind are asked. */
const SAMPLE = 24;

interface Scan {
  /** A sheet that has changed has another first rule, or another number of rules. */
  first: CSSRule | undefined;
  length: number;
  selectors: string[];
  /** Those of the rules that may show something under the pointer, as if it were everywhere. */
  hovered: string[];
  /** Those of the elements that change their own look under it. */
  highlighted: string[];
  imports: CSSImportRule[];
}

const scans = new WeakMap<CSSStyleSheet, Scan>();

function scanRules(rules: CSSRuleList, outer: string, scan: Scan): void {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule) {
      scan.imports.push(rule);
    } else if (rule instanceof CSSStyleRule) {
      const selector = outer ? rule.selectorText.replaceAll("&", `:is(${outer})`) : rule.selectorText;
      const hosts = selector.replace(PSEUDO, ":is(*)");
      if (hosts !== selector && !/^(none|normal|)$/.test(rule.style.content)) scan.selectors.push(hosts);
      if (selector.includes(":hover") && SHOWS.test(rule.cssText)) scan.hovered.push(selector.replace(HOVER, ":is(*)"));
      if (selector.endsWith(":hover")) scan.highlighted.push(selector.replace(HOVER, ":is(*)"));
      scanRules(rule.cssRules, selector, scan);
    } else if (rule instanceof CSSGroupingRule) {
      scanRules(rule.cssRules, outer, scan);
    }
  }
}

/** Adds the scans of a sheet and its imports. Returns false if another site's sheet keeps its rules to itself. */
function addScans(sheet: CSSStyleSheet, found: Scan[]): boolean {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    return false;
  }
  let scan = scans.get(sheet);
  if (!scan || scan.length !== rules.length || scan.first !== rules[0]) {
    scan = { first: rules[0], length: rules.length, selectors: [], hovered: [], highlighted: [], imports: [] };
    scanRules(rules, "", scan);
    scans.set(sheet, scan);
  }
  found.push(scan);
  return !scan.imports.map(({ styleSheet }) => !styleSheet || addScans(styleSheet, found)).includes(false);
}

/** The elements that some of the sheets' selectors match. */
export function styledIn(
  root: Node,
  which: "selectors" | "hovered" | "highlighted",
): { hosts: Set<Element>; complete: boolean } {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return { hosts: new Set(), complete: true };
  const found: Scan[] = [];
  const read = [...root.styleSheets, ...root.adoptedStyleSheets].map((sheet) => addScans(sheet, found));
  const all = found.flatMap((scan) => scan[which]).join();
  return { hosts: new Set(all ? root.querySelectorAll(`:is(${all})`) : []), complete: !read.includes(false) };
}

const hostsIn = remembered((root: Node) => styledIn(root, "selectors"));

const samples = remembered((_kind: string) => ({ left: SAMPLE }));

function kindOf(element: Element): string {
  const classes = (of: Element | null): string | null => of && Element.prototype.getAttribute.call(of, "class");
  return `${classes(element.parentElement)}>${element.localName}.${classes(element)}[${element.getAttributeNames()}]`;
}

const sampled = remembered((element: Element): boolean => {
  const sample = samples(kindOf(element));
  if (sample.left-- <= 0) return false;
  const has = ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).content !== "none");
  if (has) sample.left = Number.POSITIVE_INFINITY;
  return has;
});

export function mayHavePseudo(element: Element): boolean {
  if (!(element instanceof HTMLElement) || element instanceof HTMLFormElement) return false;
  const { hosts, complete } = hostsIn(element.getRootNode());
  // A component may style itself from within.
  return hosts.has(element) || ((!complete || shadowOf(element) !== null) && sampled(element));
}
