// What a style sheet draws before and after an element's content.

import { parentOf, styleOf } from "../dom";
import { remembered } from "../memo";
import { clip, withoutInvisible } from "../text";
import { mayHavePseudo } from "./sheets";
import { isInline, isLegible, isShown, shiftOf, sightWithin } from "./sight";

type Pseudo = "::before" | "::after";

const STRING = /"((?:[^"\\]|\\.)*)"/g;
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}✓✔✗✘☐☑☒✅❌]/u;
/** These mean something beside a number, and are decoration elsewhere. */
const OF_NUMBERS = /^[-+−–±~≈<>≤≥%‰°#.,:/()▲▼↑↓★☆\s]+$/;
const ICON_FONT = /icon|awesome|symbols|glyph|dings/i;
/** A smaller margin is only kerning. */
const SPACE_PX = 3;
const MAX_AFFIX = 80;
const NONE = ["", ""] as const;

const px = Number.parseFloat;

/** A computed string escapes only quotes, backslashes and control characters. */
const unescaped = (_: string, escaped: string): string => (/^["\\]$/.test(escaped) ? escaped : " ");

/** The strings of a content property, or its alternative text. A counter's value cannot be asked for. */
function textOf({ content, display }: CSSStyleDeclaration): string {
  if (!content.includes('"') || display === "none") return "";
  const said = content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, "").replace(/^(?:"(?:[^"\\]|\\.)*"|[^"/])*\/ /, "");
  if (said.replace(STRING, "").includes("(")) return "";
  const text = Array.from(said.matchAll(STRING), ([, string]) => string).join("");
  return text.replace(/\\([0-9a-f]+ ?|.)/g, unescaped).replace(/\p{Private_Use}/gu, ""); // icon fonts
}

/** All that is written on one side, as a screen reader gets it. */
export function generated(element: Element, pseudo: Pseudo): string {
  const style = getComputedStyle(element, pseudo);
  const text = textOf(style);
  return !text || isInline(style.display) ? text : ` ${text} `;
}

function isPainted(style: CSSStyleDeclaration): boolean {
  const away = [style.left, style.top, style.right, style.textIndent].some((offset) => px(offset) < -500);
  const shut = style.overflow !== "visible" && (px(style.width) < 2 || px(style.height) < 2);
  const shrunk = style.transform.startsWith("matrix(0, 0,") || style.scale === "0";
  const clipped = style.clip !== "auto" || style.clipPath.startsWith("inset(");
  return style.visibility === "visible" && Number(style.opacity) > 0.1 && !(away || shut || shrunk || clipped);
}

/** Some icon fonts draw a picture for a word, and older ones for a letter. */
function isIcon(text: string, { fontFamily }: CSSStyleDeclaration, element: Element): boolean {
  if (ICON_FONT.test(fontFamily.split(",", 1).join())) return true;
  return /^[a-z]$/i.test(text) && fontFamily !== styleOf(parentOf(element) ?? element).fontFamily;
}

function affix(element: Element, pseudo: Pseudo): string {
  const style = getComputedStyle(element, pseudo);
  const text = clip(withoutInvisible(textOf(style)), MAX_AFFIX);
  if (text.trim() === "" || !isPainted(style) || isIcon(text, style, element)) return "";
  const [own, sight] = [styleOf(element), sightWithin(element)];
  if (!isShown(element, own, sight) || !isLegible(element, style, sight)) return "";

  const space = (margin: string, padding: string): string =>
    !/^inline/.test(style.display) || px(margin) + px(padding) > SPACE_PX ? " " : "";
  const spaced = space(style.marginLeft, style.paddingLeft) + text + space(style.marginRight, style.paddingRight);
  const raised = pseudo === "::after" && /^\d/.test(spaced) && shiftOf(style, own) > 0;
  if (MEANINGFUL.test(text)) return raised ? `^${spaced}` : spaced;

  const content = element.textContent.trim();
  const number = pseudo === "::before" ? /^\p{Sc}?\s?[.,]?\d/u : /\d\s?[%\p{Sc}]?$/u;
  if (content !== "" && !number.test(content)) return "";
  const isBullet = own.display === "list-item" && pseudo === "::before" && spaced.endsWith(" ");
  return OF_NUMBERS.test(text) && !isBullet ? spaced : " ";
}

const affixes = remembered((element: Element): readonly [string, string] =>
  // What an editor writes there is its placeholder.
  (element as HTMLElement).isContentEditable ? NONE : [affix(element, "::before"), affix(element, "::after")],
);

/** What is written before and after an element, where a person sees it and it means something. */
export function affixesOf(element: Element): readonly [before: string, after: string] {
  return mayHavePseudo(element) ? affixes(element) : NONE;
}

/** Shops cross a price out with a thin box that lies over its middle. */
export function isCrossedOut(element: Element): boolean {
  if (!/\d/.test(element.textContent)) return false;
  const { width, height } = element.getBoundingClientRect();
  return (["::before", "::after"] as const).some((pseudo) => {
    const line = getComputedStyle(element, pseudo);
    if (line.content !== '""' || line.position !== "absolute" || !isPainted(line)) return false;
    const thickness = Math.max(px(line.height), px(line.borderTopWidth), px(line.borderBottomWidth));
    const across = Math.abs(px(line.left)) < width / 4 && Math.abs(px(line.width) - width) < width / 3;
    const oneLine = height < 2 * px(line.fontSize);
    return thickness > 0 && thickness <= 3 && across && oneLine && Math.abs(px(line.top) / height - 0.5) < 0.2;
  });
}
