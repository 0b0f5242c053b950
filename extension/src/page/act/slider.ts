// Reads a slider that the page draws itself. The daemon moves it, by keys or by the pointer.

import type { FillArgs, Slider, SliderArgs } from "../../protocol.gen";
import { matches } from "../dom";
import { forget } from "../memo";
import { locate } from "../nodes";
import { Stopped } from "../obstacle";
import { descendants } from "../read/tables";
import { afterFrame } from "../waits";
import { checkUncovered } from "./aim";
import { describe } from "./describe";
import { checkUsable, hasFocus } from "./focus";
import { arm } from "./witness";

const SLIDER = "[role=slider]:not(input)";
const REACTION_MS = 300;

let sliding: { element: Element; wanted: number } | undefined;

/** The slider that a target is, or the only one in it. */
export function sliderOf(target: Element): Element | undefined {
  const [only, second] = descendants([target])
    .filter((element) => matches(element, SLIDER))
    .take(2);
  return only === target || !second ? only : undefined;
}

/** The one number in a text such as "$1,200" or "40 %". */
function numberIn(text: string | null): number {
  const [only, second] =
    (text ?? "")
      .replace(/−/g, "-")
      .replace(/(?<=\d),(?=\d{3}\b)/g, "")
      .match(/-?\d*\.?\d+/g) ?? [];
  return second === undefined ? Number(only) : Number.NaN;
}

const stated = (slider: Element, name: string): number => Number.parseFloat(slider.getAttribute(`aria-${name}`) ?? "");

/** An observation prints the spoken value, which may be on another scale. */
function printedValue(slider: Element): number {
  const [spoken, now] = [numberIn(slider.ariaValueText), stated(slider, "valuenow")];
  return Number.isNaN(spoken) || Math.abs(spoken - now) < 0.5 ? now : spoken;
}

function reading(): Slider {
  if (!sliding?.element.isConnected) throw new Stopped("ref_not_found", "is no longer on the page");
  const { element, wanted } = sliding;
  const now = printedValue(element);
  if (!Number.isFinite(now))
    throw new Stopped("target_not_fillable", "does not tell its value as a number: use `bsk press` or `bsk drag`");
  const described = describe(element);
  described.value = element.ariaValueText ?? String(now);
  return {
    element: described,
    now,
    wanted,
    vertical: element.ariaOrientation === "vertical",
    focused: hasFocus(element),
  };
}

export function beginSlider(args: FillArgs): Slider {
  const element = sliderOf(locate(args));
  if (!element) throw new Stopped("target_not_fillable", "is not a slider");
  checkUsable(element);
  if (element.ariaReadOnly === "true") throw new Stopped("target_not_fillable", "is read-only");
  const [wanted, now] = [numberIn(args.text), stated(element, "valuenow")];
  // At zero, all scales agree.
  const isOneScale = Number.isNaN(numberIn(element.ariaValueText)) || (now !== 0 && printedValue(element) === now);
  const [min, max] = isOneScale ? [stated(element, "valuemin"), stated(element, "valuemax")] : [Number.NaN, Number.NaN];
  if (!Number.isFinite(wanted) || wanted < min || wanted > max)
    throw new Stopped("invalid_value", min <= max ? `takes a number from ${min} to ${max}` : "takes a number");
  checkUncovered(element);
  sliding = { element, wanted };
  (element as HTMLElement).focus();
  arm({ first: "keydown", rest: ["keyup"], isRight: () => hasFocus(element) }, element);
  return reading();
}

export async function readSlider({ was }: SliderArgs): Promise<Slider> {
  for (const limit = performance.now() + REACTION_MS; was !== undefined && performance.now() < limit; ) {
    await afterFrame();
    forget();
    if (reading().now !== was) break;
  }
  return reading();
}
