// Reads a dropdown that the page draws itself: its options, and which of them it marks.

import type { Dropdown, ListedOption, OptionName } from "../../protocol.gen";
import { isVisible, isWithin, lineage, styleOf } from "../dom";
import { itemOf, locate, numbering } from "../nodes";
import { Stopped } from "../obstacle";
import { isOrHolds } from "../read/choice";
import { nameOf } from "../read/names";
import { roleOf } from "../read/roles";
import { isDisabled } from "../read/states";
import { tidy } from "../text";
import { faceOf, LISTS } from "./face";
import { Scroller } from "./scroller";

const OPTION = "[role=option], [role^=menuitem], [role=treeitem]";
const TICKABLE = "[aria-checked], [aria-pressed], input[type=checkbox], input[type=radio]";
const TICKED =
  "input:checked, [aria-checked=true], [aria-pressed=true], [data-state=checked], [data-checked]:not([data-checked=false])";
const TICKS = /[✓✔☑✅]\uFE0F?/gu;
const MAX_LEVELS = 8;

const roleOrClickable = (element: Element): string => roleOf(element) || "clickable";
const nameOfOption = (option: Element): string => nameOf(option, roleOrClickable(option));
const labelOf = (option: Element): string => tidy(nameOfOption(option).replace(TICKS, "").replace("☐", ""));
const valueOfOption = (option: Element): string =>
  option.getAttribute("data-value") ?? option.getAttribute("value") ?? "";

/** Whether a class is the word, or ends in it, as `item--selected` does. */
function hasClass(element: Element, word: string): boolean {
  return [...element.classList].some((name) => new RegExp(`(^|(?<!not|un|non)[-_])${word}$`, "i").test(name));
}

function elementsOf(nodes: number[]): Element[] {
  return nodes.flatMap((node) => {
    try {
      return locate({ document: numbering().document, node });
    } catch (error) {
      if (error instanceof Stopped) return []; // the list has changed since it was captured
      throw error;
    }
  });
}

/** The list that an option is in. Each group of radio items is a choice of its own. */
function listOf(option: Element, all: Element[]): Element | undefined {
  const around = lineage(option).drop(1).take(MAX_LEVELS).toArray();
  const lists = roleOf(option).endsWith("radio") ? `${LISTS}, [role=group], [role=radiogroup]` : LISTS;
  return (
    around.find((element) => element.matches(lists)) ??
    around.find((element) => /absolute|fixed/.test(styleOf(element).position)) ??
    around.find((element) => all.some((other) => other !== option && isWithin(other, element)))
  );
}

/** The options that show an icon which others keep room for, but hide. */
function withDrawnTick(options: Element[]): Element[] {
  const isShown = (icon: Element): boolean => icon.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const iconsOf = (option: Element): Element[] => [...option.querySelectorAll("svg")];
  const hidden = new Set(options.flatMap(iconsOf).flatMap((icon) => (isShown(icon) ? [] : icon.innerHTML)));
  // Under the pointer, that may be a button of the option's own.
  const ticked = (option: Element): boolean =>
    !option.matches(":hover") && iconsOf(option).some((icon) => isShown(icon) && hidden.has(icon.innerHTML));
  return options.filter(ticked);
}

/** Which options are ticked, and which is only highlighted. With sure, being selected is known to be a tick. */
function marksOf(options: Element[], sure: boolean): { ticked: Element[]; highlighted: Element[] } {
  const drawn = withDrawnTick(options);
  const ticked = options.filter(
    (option) => isOrHolds(option, TICKED) || hasClass(option, "checked") || nameOfOption(option).search(TICKS) >= 0,
  );
  if (ticked.length > 0 || options.some((option) => isOrHolds(option, TICKABLE))) return { ticked, highlighted: [] };
  const declares = options.some((option) => option.ariaSelected === "true");
  const selected = options.filter((option) =>
    declares ? option.ariaSelected === "true" : hasClass(option, "selected"),
  );
  if (sure || selected.length > 1) return { ticked: selected.length > 0 ? selected : drawn, highlighted: [] };
  return { ticked: drawn, highlighted: selected };
}

function expandedOf(control: Element): boolean | undefined {
  if (control.localName === "summary") return control.parentElement?.hasAttribute("open");
  const says = control.hasAttribute("aria-expanded") ? control : control.querySelector("[aria-expanded]");
  return says ? says.ariaExpanded === "true" : undefined;
}

export class DropdownReader {
  /** The list, once a wanted option has shown which it is, and the role of its options. */
  private list: Element | undefined;
  private role: string | undefined;
  /** What scrolls the options of the last reading. */
  scroller: Scroller | undefined;

  constructor(private readonly wanted: OptionName[]) {}

  read(control: Element, candidates: number[]): Dropdown {
    const found = elementsOf(candidates).filter((element) => element !== control);
    const { face, chips } = faceOf(control, this.list, found);
    const options = withoutParts(found.filter((element) => !chips.some((chip) => isWithin(element, chip))));
    const own = this.ownAmong(options);
    this.noteScroller(options);
    const multiple = own[0]?.closest("[aria-multiselectable=true]") != null;
    const { ticked, highlighted } = marksOf(own, multiple || roleOf(control) === "listbox");
    const describeOption = (option: Element): ListedOption => ({
      item: itemOf(option),
      label: labelOf(option),
      value: valueOfOption(option),
      disabled: isDisabled(option),
      ticked: ticked.includes(option),
      highlighted: highlighted.includes(option),
    });
    const expanded = expandedOf(control);
    return {
      item: itemOf(control),
      expanded: expanded === true,
      open:
        expanded === true ||
        own.length > 0 ||
        (this.list === undefined && expanded === undefined && options.length > 0),
      multiple: multiple || own.some((option) => isOrHolds(option, "input[type=checkbox], [role$=checkbox]")),
      showsChoice: control.matches("input, [role=combobox], [aria-haspopup=listbox]"),
      face,
      options: options.map(describeOption),
    };
  }

  /** Only a box of the list's own is scrolled: a page that moves may close it. */
  private noteScroller(options: Element[]): void {
    const middle = options[options.length >> 1];
    const scroller = middle && new Scroller(middle);
    this.scroller = scroller?.isPage ? undefined : scroller;
    this.scroller?.noteRead(options.filter((option) => scroller && isWithin(option, scroller.element)));
  }

  /** Other controls may have appeared with the options, and their ticks are no choices. */
  private ownAmong(options: Element[]): Element[] {
    const isWanted = (option: Element): boolean =>
      this.wanted.some(({ text, isLabel }) =>
        isLabel ? labelOf(option).toLowerCase() === tidy(text).toLowerCase() : valueOfOption(option) === text,
      );
    const declared = options.filter((option) => option.matches(OPTION));
    const known = this.list !== undefined && isVisible(this.list);
    // A link of the same name that the choice has put on the page starts no list.
    const isKin = (option: Element): boolean => this.role === undefined || roleOf(option) === this.role;
    const anchor = known ? undefined : [...declared, ...options].find((option) => isWanted(option) && isKin(option));
    if (anchor) [this.list, this.role] = [listOf(anchor, options) ?? anchor, roleOf(anchor)];
    const { list } = this;
    return list && (known || anchor) ? options.filter((option) => isKin(option) && isWithin(option, list)) : declared;
  }
}

/** Leaves out the checkbox or the link by which an option is drawn. */
function withoutParts(options: Element[]): Element[] {
  const all = new Set(options);
  const isPart = (element: Element): boolean => {
    const whole = lineage(element)
      .drop(1)
      .take(MAX_LEVELS)
      .find((ancestor) => all.has(ancestor));
    return (
      whole !== undefined && !element.matches(OPTION) && (whole.matches(OPTION) || labelOf(whole) === labelOf(element))
    );
  };
  return options.filter((element) => !isPart(element));
}
