// Chooses options of a select element. The daemon drives other dropdowns by clicks.

import type {
  Chooser,
  Dropdown,
  DropdownArgs,
  Item,
  Option,
  OptionName,
  ScrollArgs,
  SelectArgs,
  Selected,
} from "../../protocol.gen";
import { locate } from "../nodes";
import { Stopped } from "../obstacle";
import { isTextInput } from "../read/states";
import { tidy } from "../text";
import { checkUncovered } from "./aim";
import { describe } from "./describe";
import { DropdownReader } from "./dropdown";
import { checkUsable } from "./focus";
import { follow } from "./redrawn";
import { arm } from "./witness";

const MAX_LISTED = 20;

interface Choosing {
  element: Element;
  find: () => Element | undefined;
  /** The wanted options of a select element, and what they said before the page could change them. */
  options: HTMLOptionElement[];
  wanted: Option[];
  dropdown: DropdownReader;
}

let choosing: Choosing | undefined;

const summary = (option: HTMLOptionElement): Option => ({ value: option.value, label: tidy(option.label) });

const listed = (options: HTMLOptionElement[]): Item[] =>
  options.slice(0, MAX_LISTED).map((option) => ({ role: "option", name: tidy(option.label), value: option.value }));

function labelled(all: HTMLOptionElement[], text: string): HTMLOptionElement[] {
  const exact = all.filter((option) => tidy(option.label) === tidy(text));
  return exact.length > 0
    ? exact
    : all.filter((option) => tidy(option.label).toLowerCase() === tidy(text).toLowerCase());
}

function optionFor(select: HTMLSelectElement, { text, isLabel, isValue }: OptionName): HTMLOptionElement {
  const all = [...select.options];
  const byLabel = isLabel ? labelled(all, text) : [];
  const valued = isValue ? all.filter((option) => option.value === text) : [];
  const byValue = valued.find((option) => byLabel.includes(option)) ?? valued[0];
  if (byValue && byLabel.length > 0 && !byLabel.includes(byValue)) {
    const both = listed([...byLabel.slice(0, 1), byValue]);
    throw new Stopped("option_ambiguous", "has one option with that label, and another with that value:", both);
  }
  const matches = byValue ? [byValue] : byLabel;
  const [option] = matches;
  if (!option) throw new Stopped("option_not_found", "has no such option. It has", listed(all));
  if (matches.length > 1)
    throw new Stopped("option_not_found", "has several options of that label. Give the value of", listed(matches));
  if (option.matches(":disabled")) throw new Stopped("option_not_found", "does not allow", listed(matches));
  return option;
}

function wantedOptions(select: HTMLSelectElement, names: OptionName[]): HTMLOptionElement[] {
  checkUsable(select);
  checkUncovered(select);
  if (!select.multiple && names.length > 1) throw new Stopped("single_select_value_count", "takes one value");
  return [...new Set(names.map((name) => optionFor(select, name)))];
}

/** Clicking an ordinary button or link to look for options could do anything. */
function checkDropdown(element: Element): void {
  const opens = element.matches(
    "[role=combobox], [role=listbox], [role=menu], [aria-haspopup], [aria-expanded], summary",
  );
  const ordinary = element.matches("a[href], button, input, [role=button], [role=link]") || isTextInput(element);
  if (!opens && (ordinary || !element.querySelector("li, option, [role], [class*=item], [class*=option]")))
    throw new Stopped("target_not_select", "is neither a select element nor a dropdown");
}

export function beginSelect(args: SelectArgs): Chooser {
  const element = locate(args);
  const native = element instanceof HTMLSelectElement;
  if (!native) checkDropdown(element);
  const options = native ? wantedOptions(element, args.wanted) : [];
  const wanted = options.map(summary);
  choosing = { element, find: follow(element), options, wanted, dropdown: new DropdownReader(args.wanted) };
  return { element: describe(element), native, multiple: native && element.multiple, wanted };
}

const gone = (): Stopped => new Stopped("ref_not_found", "is no longer on the page");

/** The browser's own list of options would open over the person's work and take the keyboard. */
export function chooseOptions(): Record<string, never> {
  const [select, wanted = []] = [choosing?.element, choosing?.options];
  if (!(select instanceof HTMLSelectElement) || !select.isConnected) throw gone();
  arm(undefined, select).delivery = "delivered";
  select.focus();
  for (const option of select.options)
    if (select.multiple || wanted.includes(option)) option.selected = wanted.includes(option);
  select.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  select.dispatchEvent(new Event("change", { bubbles: true }));
  return {};
}

/** A page that draws its options anew may reword the labels or renumber the values, but hardly both. */
function counterpart(wanted: Option, select: HTMLSelectElement): HTMLOptionElement[] {
  const all = [...select.options];
  const byLabel = all.filter((option) => tidy(option.label) === wanted.label);
  const byValue = (byLabel.length > 0 ? byLabel : all).filter((option) => option.value === wanted.value);
  return byValue.length > 0 ? byValue : byLabel.length === 1 ? byLabel : [];
}

export function readSelected(): Selected {
  const select = choosing?.find();
  if (!choosing || !(select instanceof HTMLSelectElement)) throw gone();
  const [{ wanted }, selected] = [choosing, [...select.selectedOptions]];
  const isSelected = (option: Option): boolean => counterpart(option, select).some((one) => one.selected);
  return { options: selected.map(summary), asWanted: selected.length === wanted.length && wanted.every(isSelected) };
}

export async function scrollOptions({ toStart = false }: ScrollArgs): Promise<boolean> {
  return (await choosing?.dropdown.scroller?.move(toStart)) ?? false;
}

export function readDropdown({ candidates }: DropdownArgs): Dropdown {
  const control = choosing?.find();
  if (!choosing || !control) throw gone();
  return choosing.dropdown.read(control, candidates);
}
