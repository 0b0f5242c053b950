// Whether text differs in colour from what lies behind it.

import { lineage, matches, styleOf } from "../dom";
import { dependOn } from "../kept/watches";
import { remembered } from "../memo";

type Colour = [red: number, green: number, blue: number, alpha: number];

/** What lies behind an element's text. */
export interface Paper {
  /** Undefined where it is a picture, or not known. */
  colour: Colour | undefined;
  /** The nearest element that paints it. */
  painter: Element;
}

export type Background = Pick<CSSStyleDeclaration, "backgroundColor" | "backgroundImage">;

const SAME_COLOUR = 12;
const CLEAR = "rgba(0, 0, 0, 0)";
const MAX_SIBLINGS = 50;

let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

const parse = remembered((text: string): Colour | undefined => {
  const match = /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(text);
  if (match) return [Number(match[1]), Number(match[2]), Number(match[3]), Number(match[4] ?? 1)];
  if (text === "none") return [0, 0, 0, 0];
  if (text.startsWith("url(")) return undefined;
  // A colour in another space, such as oklch, is converted by painting it.
  canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas) return undefined;
  canvas.reset();
  canvas.fillStyle = text;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
});

function over(upper: Colour | undefined, lower: Colour | undefined): Colour | undefined {
  if (!upper || upper[3] === 1) return upper;
  const mix = (i: 0 | 1 | 2): number => upper[i] * upper[3] + (lower?.[i] ?? 0) * (1 - upper[3]);
  return lower && [mix(0), mix(1), mix(2), 1];
}

function distance(a: Colour, b: Colour): number {
  return Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]));
}

function paints(style: CSSStyleDeclaration): boolean {
  return style.backgroundColor !== CLEAR || style.backgroundImage !== "none";
}

export function blankPaper(): Paper {
  const painter = document.documentElement;
  // A frame shows its parent through, which it cannot see.
  const white = window === top && !getComputedStyle(painter).colorScheme.includes("dark");
  return { colour: white ? [255, 255, 255, 1] : undefined, painter };
}

export function paperOf(element: Element, style: Background, outer: Paper): Paper {
  const { backgroundColor, backgroundImage } = style;
  if (backgroundImage !== "none") return { colour: undefined, painter: element };
  return backgroundColor === CLEAR ? outer : { colour: over(parse(backgroundColor), outer.colour), painter: element };
}

export function standsOut(element: Element, textColour: string, opacity: number, paper: Paper): boolean {
  const inDrawing = element instanceof SVGElement && !(element instanceof SVGForeignObjectElement);
  const ink = parse(inDrawing ? styleOf(element).fill : textColour);
  if (!ink) return true;
  const strength = ink[3] * opacity * (inDrawing ? Number(styleOf(element).fillOpacity) : 1);
  if (strength * 255 <= SAME_COLOUR) {
    if (inDrawing) return styleOf(element).stroke !== "none";
    return lineage(element).some((ancestor) => getComputedStyle(ancestor).backgroundClip === "text");
  }
  if (inDrawing) return true; // any shape may lie behind it
  const { colour, painter } = paper;
  if (!colour || distance(ink, colour) * strength > SAME_COLOUR) return true;
  return styleOf(element).textShadow !== "none" || liesOverPicture(element, painter);
}

const picturesIn = remembered((parent: Element | null): Element[] =>
  Iterator.from(parent?.querySelectorAll(":scope > *") ?? [])
    .take(MAX_SIBLINGS)
    .filter(
      (child) =>
        matches(child, "img, video, canvas, svg, picture, :has(img, video, canvas, svg)") ||
        paints(getComputedStyle(child)),
    )
    .toArray(),
);

const hasDrawnLayer = remembered((element: Element): boolean =>
  ["::before", "::after"].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return style.content !== "none" && paints(style);
  }),
);

/** White text on a white page is often drawn over a picture that is no ancestor of it. */
function liesOverPicture(element: Element, painter: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  dependOn(painter);
  const [middleX, middleY] = [x + width / 2, y + height / 2];
  const isUnder = (picture: Element): boolean => {
    const { left, right, top, bottom } = picture.getBoundingClientRect();
    return left < middleX && middleX < right && top < middleY && middleY < bottom;
  };
  for (const ancestor of lineage(element)) {
    if (hasDrawnLayer(ancestor)) return true;
    if (ancestor === painter) break;
    if (picturesIn(ancestor.parentElement).some((picture) => picture !== ancestor && isUnder(picture))) return true;
  }
  return false;
}
