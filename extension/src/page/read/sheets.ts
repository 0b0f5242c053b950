// What the style sheets tell: which elements may show under the pointer, and which may have a ::before
// or an ::after. Asking each element for those would double the time of a capture.

import { matches, shadowOf } from "../dom";
import { isStandIn } from "../kept/foreign";
import { nestedIn } from "../kept/selectors";
import { remembered } from "../memo";
import { type Filed, filedByClass } from "./byclass";

const PSEUDO = /::(before|after)\b/g;
const HOVER = /:not\(:hover\)|(?<!\\):hover\b/g;
const SHOWS = /[{;] (display|visibility|opacity|position|left|right|top|transform|(max-)?(height|width)|clip(-path)?):/;
/** Where the sheets do not tell, so many elements of each kind are asked. */
const SAMPLE = 24;
/** For more elements than this, searching the whole page is quicker. */
const ASKED_SINGLY = 400;

export interface StyleRule {
  rule: CSSRule;
  /** The text of the outermost rule around it, when it was scanned. */
  text: string;
  /** A rule without one, such as @layer or @keyframes, may concern any element. */
  selector: string;
  /** Undefined where the rule only bears on other rules. */
  style?: CSSStyleDeclaration;
}

export interface Scan {
  sheet: CSSStyleSheet;
  outermost: Pick<StyleRule, "rule" | "text">[];
  /** The last round of checks that has found the sheet unchanged. */
  checked: number;
  rules: StyleRule[];
  selectors: string[];
  /** Those of the rules that may show something under the pointer, as if it were everywhere. */
  hovered: string[];
  /** Those of the elements that change their own look under it. */
  highlighted: string[];
  imports: CSSImportRule[];
  /** Whether a rule depends on what is around a component. */
  looksOutside: boolean;
}

/** Returns what to scan in place of a sheet that cannot be read. */
type StandIns = (sheet: CSSStyleSheet) => CSSStyleSheet[] | undefined;

const scans = new WeakMap<CSSStyleSheet, Scan>();
let round = 0;

function scanRule(rule: CSSRule, text: string, outer: string, scan: Scan): void {
  if (rule instanceof CSSStyleRule) {
    const selector = outer ? nestedIn(outer, rule.selectorText) : rule.selectorText;
    const hosts = selector.replace(PSEUDO, ":is(*)");
    scan.rules.push({ rule, text, selector, style: rule.style });
    scan.looksOutside ||= selector.includes(":host-context");
    if (hosts !== selector && !/^(none|normal|)$/.test(rule.style.content)) scan.selectors.push(hosts);
    if (selector.includes(":hover") && SHOWS.test(rule.cssText)) scan.hovered.push(selector.replace(HOVER, ":is(*)"));
    if (selector.endsWith(":hover")) scan.highlighted.push(selector.replace(HOVER, ":is(*)"));
    for (const inner of rule.cssRules) scanRule(inner, text, selector, scan);
  } else if (rule instanceof CSSGroupingRule) {
    const bounds = rule instanceof CSSScopeRule ? [rule.start, rule.end].filter(Boolean).join() : "";
    if (bounds) scan.rules.push({ rule, text, selector: bounds });
    for (const inner of rule.cssRules) scanRule(inner, text, outer, scan);
  } else if (outer && rule instanceof CSSNestedDeclarations) {
    scan.rules.push({ rule, text, selector: outer, style: rule.style });
  } else {
    if (rule instanceof CSSImportRule) scan.imports.push(rule);
    scan.rules.push({ rule, text, selector: "*" });
  }
}

function scanSheet(sheet: CSSStyleSheet, rules: CSSRuleList): Scan {
  const scan: Scan = {
    sheet,
    outermost: Array.from(rules, (rule) => ({ rule, text: rule.cssText })),
    checked: round,
    rules: [],
    selectors: [],
    hovered: [],
    highlighted: [],
    imports: [],
    looksOutside: false,
  };
  for (const { rule, text } of scan.outermost) scanRule(rule, text, "", scan);
  scans.set(sheet, scan);
  return scan;
}

/** Nothing tells of a rule that a script has edited. So each sheet that is next asked for is compared, rule by rule. */
export function recheckSheets(): void {
  round++;
}

function holds(scan: Scan, rules: CSSRuleList): boolean {
  const { outermost, checked, sheet } = scan;
  // This much is cheap, so it is asked between rounds too.
  const hasSameEnds = [0, rules.length - 1].every((i) => outermost[i]?.rule === rules[i]);
  if (outermost.length !== rules.length || !hasSameEnds) return false;
  if (checked === round || isStandIn(sheet)) return true;
  if (!outermost.every(({ rule, text }, i) => rule === rules[i] && rule.cssText === text)) return false;
  scan.checked = round;
  return true;
}

/** Adds the scans of a sheet and its imports. Returns false if another site's sheet keeps its rules to itself. */
function addScans(sheet: CSSStyleSheet, found: Scan[], standIns?: StandIns): boolean {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    return standIns?.(sheet)?.every((standIn) => addScans(standIn, found)) ?? false;
  }
  const known = scans.get(sheet);
  const scan = known && holds(known, rules) ? known : scanSheet(sheet, rules);
  found.push(scan);
  return !scan.imports.map(({ styleSheet }) => !styleSheet || addScans(styleSheet, found, standIns)).includes(false);
}

/** Those of the sheets that can be read, and whether that is all of them. */
export function scansOf(root: Node, standIns?: StandIns): { scans: Scan[]; complete: boolean } {
  const scans: Scan[] = [];
  const sheets =
    root instanceof Document || root instanceof ShadowRoot ? [...root.styleSheets, ...root.adoptedStyleSheets] : [];
  return { scans, complete: !sheets.map((sheet) => addScans(sheet, scans, standIns)).includes(false) };
}

const anyOf = (selectors: string[]): string => (selectors.length > 0 ? `:is(${selectors.join()})` : "");

/** The elements that some of the sheets' selectors match. */
export class Styled {
  readonly complete: boolean;
  private readonly lists: string[][];
  private readonly byClass: Filed["byClass"][];
  /** The selectors that are filed under no class, and what they match. */
  private readonly rest: string;
  private found: Set<Element> | undefined;
  private asked = 0;

  constructor(
    private readonly root: Node,
    which: "selectors" | "hovered" | "highlighted",
  ) {
    const { scans, complete } = scansOf(root);
    this.complete = complete;
    this.lists = scans.map((scan) => scan[which]);
    const filed = this.lists.map(filedByClass);
    this.byClass = filed.map(({ byClass }) => byClass).filter(({ size }) => size > 0);
    this.rest = anyOf(filed.flatMap(({ rest }) => rest));
  }

  private search(selector: string): Set<Element> {
    return new Set(selector ? (this.root as ParentNode).querySelectorAll(selector) : []);
  }

  all(): Set<Element> {
    return this.search(anyOf(this.lists.flat()));
  }

  private readonly filedUnder = remembered((classes: string): string => {
    const names = classes.toLowerCase().split(/\s+/);
    return anyOf(this.byClass.flatMap((byClass) => names.flatMap((name) => byClass.get(name) ?? [])));
  });

  has(element: Element): boolean {
    const classes = this.byClass.length > 0 && Element.prototype.getAttribute.call(element, "class");
    const filed = classes && this.filedUnder(classes);
    if (filed && matches(element, filed)) return true;
    if (this.rest && this.asked++ < ASKED_SINGLY) return matches(element, this.rest);
    this.found ??= this.search(this.rest);
    return this.found.has(element);
  }
}

const hostsIn = remembered((root: Node) => new Styled(root, "selectors"));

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
  const hosts = hostsIn(element.getRootNode());
  // A component may style itself from within.
  return hosts.has(element) || ((!hosts.complete || shadowOf(element) !== null) && sampled(element));
}
