// Follows the style sheets of a document or a shadow root, and the states that they mention, to tell which
// elements a change may have restyled.

import { matches } from "../dom";
import { type Scan, type StyleRule, scansOf } from "../read/sheets";
import { isStandIn, standInsFor } from "./foreign";
import { FEATURES, type Mention, mentionsOf, type Reach, subjectsOf } from "./selectors";
import { all, elementsInState, type Root } from "./states";
import type { Stretches } from "./stretches";

/** An element's content does not inherit these. What they do to it shows in a stretch's scope or footprint. */
const OWN_PROPERTY =
  /^(overflow(?!-wrap)|margin|padding|(min-|max-)?(width|height|inline-size|block-size)$|inset|top|left|right|bottom|position|transform|translate|scale|rotate|opacity|filter|background|border(?!-collapse|-spacing)|outline|box-shadow|z-index|transition|animation|will-change|overscroll|touch-action)/;
const MAX_CHANGED_RULES = 200;

export const isInherited = (property: string): boolean => !OWN_PROPERTY.test(property);

function reachesContent({ selector, style }: StyleRule): boolean {
  return !style || /::(part|slotted|first-l|details)/.test(selector) || [...style].some(isInherited);
}

/** The mentions in a sheet. A rule is parsed only once a feature is asked for that it may have. */
class Index {
  readonly states = new Set<string>();
  private readonly parsed = new Map<string, Mention[]>();
  private readonly byFeature = new Map<string, [Mention, StyleRule][]>();

  constructor(private readonly rules: StyleRule[]) {
    // A rule can add a state only if it has a pseudo-class that has not been met, or one with arguments.
    const met = new Set<string>();
    for (const { selector } of rules) {
      const pseudos = selector.includes(":") ? (selector.match(/(?<![:\\]):[\w-]+/g) ?? []) : [];
      if (pseudos.every((pseudo) => met.has(pseudo) && !/^:(has|state)$/.test(pseudo))) continue;
      for (const { feature, isState } of this.mentionsOf(selector)) if (isState) this.states.add(feature);
      const isSettled = (pseudo: string): boolean =>
        this.states.has(pseudo) || !mentionsOf(pseudo).some(({ isState }) => isState);
      for (const pseudo of pseudos) if (isSettled(pseudo)) met.add(pseudo);
    }
  }

  private mentionsOf(selector: string): Mention[] {
    const mentions = this.parsed.get(selector) ?? mentionsOf(selector);
    this.parsed.set(selector, mentions);
    return mentions;
  }

  find(feature: string): [Mention, StyleRule][] {
    let found = this.byFeature.get(feature);
    if (!found) {
      const pattern = Object.hasOwn(FEATURES, feature) ? FEATURES[feature as keyof typeof FEATURES] : undefined;
      const spelling = feature.startsWith("[") ? "[" : feature.replace(/^.*?(?=:has\()/, "");
      found = this.rules
        .filter(({ selector }) => pattern?.test(selector) ?? selector.includes(spelling))
        .flatMap((rule) => this.mentionsOf(rule.selector).map((mention): [Mention, StyleRule] => [mention, rule]))
        .filter(([mention]) => mention.feature === feature);
      this.byFeature.set(feature, found);
    }
    return found;
  }
}

const indexes = new WeakMap<Scan, Index>();

function indexOf(scan: Scan): Index {
  const index = indexes.get(scan) ?? new Index(scan.rules);
  indexes.set(scan, index);
  return index;
}

function* reached(element: Element, reach: Reach, subject: string): Generator<Element, undefined> {
  if (reach === "self") return void (yield element);
  if (reach === "inside") return void (yield* all(element, subject));
  let sibling = reach === "siblings" ? element.parentNode?.firstElementChild : element.nextElementSibling;
  for (; sibling; sibling = reach === "next" ? null : sibling.nextElementSibling) {
    if (matches(sibling, `:is(${subject})`)) yield sibling;
    yield* all(sibling, subject);
  }
}

const passesFilter = ({ filter }: Mention, element: Element): boolean => matches(element, `:is(${filter})`);

/** Returns the rules that others have too, with the same text, and then the rest. */
function splitBy(others: StyleRule[], rules: StyleRule[]): [StyleRule[], StyleRule[]] {
  const texts = new Map(others.map(({ rule, text }) => [rule, text]));
  const isShared = ({ rule, text }: StyleRule): boolean => texts.get(rule) === text;
  return [rules.filter(isShared), rules.filter((rule) => !isShared(rule))];
}

export class Styles {
  private scans: Scan[] = [];
  /** Whether every sheet can be read. If not, any change may have restyled anything. */
  private complete = true;
  /** Whether each sheet is off, or else which media it is for. */
  private switches = new Map<CSSStyleSheet, string>();
  private states = new Map<string, Set<Element>>();

  constructor(
    private readonly root: Root,
    private readonly stretches: Stretches,
  ) {
    this.readSheets();
    this.states = this.readStates();
  }

  /** Whether its rules look at the ancestors of its host. */
  get looksOutside(): boolean {
    return this.scans.some((scan) => scan.looksOutside);
  }

  private readSheets(): void {
    const foreign: CSSStyleSheet[] = [];
    ({ scans: this.scans, complete: this.complete } = scansOf(this.root, (sheet) => {
      foreign.push(sheet);
      return standInsFor(sheet.href ?? "");
    }));
    const sheets = [...foreign, ...this.scans.map(({ sheet }) => sheet)];
    this.switches = new Map(sheets.map((sheet) => [sheet, sheet.disabled ? "off" : sheet.media.mediaText]));
  }

  private readStates(): Map<string, Set<Element>> {
    const states = new Set(this.scans.flatMap((scan) => [...indexOf(scan).states]));
    return new Map(states.values().map((state) => [state, elementsInState(this.root, state, this.states.get(state))]));
  }

  /** Takes in the stand-ins that have come, unless a sheet has changed meanwhile. Their rules have held all along. */
  completeSheets(): void {
    if (this.complete) return;
    const { scans, switches } = this;
    this.readSheets();
    const own = this.scans.filter(({ sheet }) => !isStandIn(sheet));
    const earlier = scans.filter(({ sheet }) => !isStandIn(sheet));
    this.complete &&= own.length === earlier.length && own.every((scan, i) => scan === earlier[i]);
    this.complete &&= [...this.switches].every(([sheet]) => isStandIn(sheet) || switches.has(sheet));
    this.switches = switches;
    this.states = new Map([...this.readStates(), ...this.states]);
  }

  /** Reports what changed sheets have restyled. Returns false if that may be anything. */
  followSheets(): boolean {
    const { scans, switches, complete } = this;
    this.readSheets();
    const isSwitched = [...switches].some(([sheet, state]) => (this.switches.get(sheet) ?? state) !== state);
    if (!complete || !this.complete || isSwitched) return false;
    if (scans.length === this.scans.length && scans.every((scan, i) => scan === this.scans[i])) return true;

    const [then, now] = [scans.flatMap((scan) => scan.rules), this.scans.flatMap((scan) => scan.rules)];
    const [[stayed, gone], [stays, fresh]] = [splitBy(now, then), splitBy(then, now)];
    const changed = [...gone, ...fresh];
    if (changed.length > MAX_CHANGED_RULES || stayed.some(({ rule }, i) => rule !== stays[i]?.rule)) return false;
    if (changed.some(({ selector }) => /:host|::slotted/.test(selector))) this.restyleRoot();
    else if (changed.length > 0)
      for (const element of all(this.root, changed.map(({ selector }) => subjectsOf(selector)).join()))
        this.stretches.restyle(element);
    return true;
  }

  private restyleRoot(): void {
    this.stretches.restyle(this.root instanceof ShadowRoot ? this.root.host : this.root.documentElement);
  }

  /** Reports what changed states have restyled, and returns the elements whose state has changed. */
  followStates(): Element[] {
    const before = this.states;
    this.states = this.readStates();
    return [...this.states].flatMap(([state, now]) => {
      const changed = [...now.symmetricDifference(before.get(state) ?? new Set<Element>())];
      for (const element of changed) this.follow(state, [element]);
      return changed;
    });
  }

  mentions(feature: string): boolean {
    return this.scans.some((scan) => indexOf(scan).find(feature).length > 0);
  }

  /** Reports what a feature that has changed on some elements has restyled. They come in the document's order. */
  follow(feature: string, elements: Element[], concerns = passesFilter): void {
    for (const [mention, rule] of this.scans.flatMap((scan) => indexOf(scan).find(feature))) {
      const { reach, subject } = mention;
      let isDeep: boolean | undefined;
      const parents = new Set<Node | null>();
      for (const element of elements) {
        // The first among siblings reaches all that the later ones do.
        if (parents.has(element.parentNode) || !concerns(mention, element)) continue;
        if (reach === "following" || reach === "siblings") parents.add(element.parentNode);
        for (const affected of reached(element, reach, subject)) {
          isDeep ??= reachesContent(rule);
          if (isDeep) this.stretches.restyle(affected);
          else this.stretches.touch(affected);
        }
      }
    }
  }
}
