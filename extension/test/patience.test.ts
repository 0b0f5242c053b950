import assert from "node:assert/strict";
import { test } from "node:test";
import { askerOf, Patience } from "../src/worker/person/patience";
import { Browser } from "./browser";

const tooMany = { code: "permission_denied", reason: "too_many_questions" };

async function afterRefusals(count: number): Promise<Patience> {
  const patience = new Patience();
  await patience.loaded;
  for (let i = 0; i < count; i++) patience.count("sandbox");
  return patience;
}

test("open questions are bounded, and count as if they will go unapproved", async () => {
  new Browser();
  const patience = await afterRefusals(3);
  patience.check("host", 2);
  assert.throws(() => patience.check("host", 3), tooMany);
  patience.check("sandbox", 1);
  assert.throws(() => patience.check("sandbox", 2), tooMany);
  assert.deepEqual(patience.silenced(), []);
});

test("five unapproved questions silence their asker for ten minutes, also for a new worker", async (t) => {
  new Browser();
  let now = 1_000_000;
  t.mock.method(Date, "now", () => now);
  await afterRefusals(5);
  now += 9 * 60_000;
  const patience = await afterRefusals(0);
  assert.throws(() => patience.check("sandbox", 0), { ...tooMany, hint: /in 1 min/ });
  assert.deepEqual(patience.silenced(), [{ id: "sandbox", until: now + 60_000 }]);
  now += 60_000;
  patience.check("sandbox", 0);
});

test("a late yes takes its question off the count", async () => {
  new Browser();
  const patience = await afterRefusals(4);
  const pardon = patience.count("sandbox");
  assert.throws(() => patience.check("sandbox", 0), tooMany);
  pardon();
  patience.check("sandbox", 0);
});

test("a server is one asker, whatever principals it names", async () => {
  const browser = new Browser();
  const link = "wss://agents.example/bsk";
  const sessions = [await browser.open("a", { link, principal: "one" }), await browser.open("b", { link })];
  assert.deepEqual(sessions.map(askerOf), ["server agents.example", "server agents.example"]);
});
