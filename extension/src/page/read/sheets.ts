// Which elements may have a ::before or an ::after. Asking each would double the time of a capture,
// so the style sheets are asked instead.

import { shadowOf } from "../dom";
import { remembered } from "../memo";

const PSEUDO = /::(before|after)\b/g;
/** Where the sheets do not tell, so many elements of each kind are asked. */
const SAMPLE = 24;

interface Scan {
  /** A sheet that has changed has another first rule, or another number of rules. */
  first: CSSRule | undefined;
  length: number;
  selectors: string[];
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
      scanRules(rule.cssRules, selector, scan);
    } else if (rule instanceof CSSGroupingRule) {
      scanRules(rule.cssRules, outer, scan);
    }
  }
}

/** Adds the selectors of a sheet. Returns false if another site's sheet keeps some to itself. */
function addSelectors(sheet: CSSStyleSheet, selectors: string[][]): boolean {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    return false;
  }
  let scan = scans.get(sheet);
  if (!scan || scan.length !== rules.length || scan.first !== rules[0]) {
    scan = { first: rules[0], length: rules.length, selectors: [], imports: [] };
    scanRules(rules, "", scan);
    scans.set(sheet, scan);
  }
  selectors.push(scan.selectors);
  return !scan.imports.map(({ styleSheet }) => !styleSheet || addSelectors(styleSheet, selectors)).includes(false);
}

const hostsIn = remembered((root: Node): { hosts: Set<Element>; complete: boolean } => {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return { hosts: new Set(), complete: true };
  const selectors: string[][] = [];
  const read = [...root.styleSheets, ...root.adoptedStyleSheets].map((sheet) => addSelectors(sheet, selectors));
  const all = selectors.flat().join();
  return { hosts: new Set(all ? root.querySelectorAll(`:is(${all})`) : []), complete: !read.includes(false) };
});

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
