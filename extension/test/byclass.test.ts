import assert from "node:assert/strict";
import { test } from "node:test";
import { filedByClass } from "../src/page/read/byclass";

const ICONS = Array.from({ length: 100 }, (_, i) => `.icon-${i}:is(*)`);

test("a selector is filed under a class of each of its subjects", () => {
  const list = ".bar > i.Open:hover, .a + .b:not(.c)";
  const { byClass, rest } = filedByClass([...ICONS, list]);
  assert.deepEqual(rest, []);
  assert.deepEqual(byClass.get("icon-7"), [".icon-7:is(*)"]);
  for (const name of ["open", "b"]) assert.deepEqual(byClass.get(name), [list]);
  for (const name of ["bar", "a", "c"]) assert.equal(byClass.get(name), undefined);
});

test("one that can match an element without a plainly spelled class is not", () => {
  const others = [".bar i", ".a, b", ":not(.a)", ":is(.a, b)", '[title=".a"]', ".md\\:a", ".a :is(*)", "b:has(.a)"];
  assert.deepEqual(filedByClass([...ICONS, ...others]).rest, others);
});
