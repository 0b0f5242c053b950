import assert from "node:assert/strict";
import { test } from "node:test";
import { refusalOf } from "../src/worker/refusal";

test("what the browser's policy bars has a reason of its own", () => {
  for (const [message, reason] of [
    ["Host access is restricted by policy.", "browser_managed"],
    ["Screenshot capture is restricted by policy.", "browser_managed"],
    ["Cannot attach to this target.", "browser_refused"],
    ['{"code":-32000,"message":"Not allowed"}', "browser_refused"],
    ["Not allowed to navigate top frame", undefined],
  ])
    assert.equal(refusalOf(new Error(message), "not_sent").reason, reason, message);
});
