// What the widget pages share. `truth` asks each widget for its own state, by name.
import { useState } from "react";
import { createRoot } from "react-dom/client";

export const truth = {};
window.truth = truth;

export const FRUITS = ["Apple", "Grape", "Lemon", "Pear", "Pineapple"];
export const lines = (count) => Array.from({ length: count }, (_, i) => `let v${i + 1};`).join("\n");

/** React state that the test can read. */
export function useTruth(name, initial) {
  const [value, set] = useState(initial);
  truth[name] = () => value;
  return [value, set];
}

/** Adds markup to the page, and returns its last element. */
export function add(html = "<div></div>") {
  document.body.insertAdjacentHTML("beforeend", html);
  return document.body.lastElementChild;
}

export function render(Page) {
  createRoot(add()).render(<Page />);
}

/** The options that a server would suggest, a moment later. */
export function suggest(text) {
  const found = FRUITS.filter((fruit) => text && fruit.toLowerCase().includes(text.toLowerCase()));
  return new Promise((resolve) => setTimeout(resolve, 250, found));
}
