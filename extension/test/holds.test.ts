import assert from "node:assert/strict";
import { test } from "node:test";
import type { Attachments } from "../src/worker/debugger/attachments";
import { admit, checkNotHeld, enforceHolds, resume } from "../src/worker/guard/hold";
import { Browser, newJob } from "./browser";

const held = { reason: "human_intervention" };
const SERVER = "wss://server.example/link";
const { signal } = newJob();

test("a hold ends the requests of all of a principal's sessions, and no other's", async () => {
  const browser = new Browser();
  const detached: string[] = [];
  enforceHolds(browser.sessions, {
    detachAll: ({ id }: { id: string }) => detached.push(id),
  } as unknown as Attachments);
  const [first, second] = [await browser.open("abcd"), await browser.open("efgh")];
  const others = [await browser.open("ci", { principal: "sidecar:ci" }), await browser.open("far", { link: SERVER })];
  const running = [first, second, ...others].map((session) => admit(session, "page", signal));
  await browser.sessions.holds.place("takeover", first);
  assert.deepEqual(
    running.map(({ aborted }) => aborted),
    [true, true, false, false],
  );
  assert.deepEqual(detached, ["abcd", "efgh"]);
  assert.deepEqual([first.takenOver, second.takenOver], [true, false]);
  for (const op of ["page", "cdp", "evaluate", "link.open", "tab.list"])
    assert.throws(() => admit(second, op, signal), held);
  assert.equal(admit(second, "tab.return", signal), signal);
});

test("a hold outlasts its session and the worker", async () => {
  const browser = new Browser();
  const [first, second] = [await browser.open("abcd"), await browser.open("efgh")];
  await browser.sessions.holds.place("stop", first);
  await browser.sessions.remove(first);
  const session = await browser.afterRestart(second);
  assert.throws(() => checkNotHeld(browser.sessions, first), held);
  await resume(session);
  assert.equal((await browser.afterRestart(session)).held, undefined);
});

test("a server escapes a hold neither by another name nor by its own word", async () => {
  const browser = new Browser();
  const { holds } = browser.sessions;
  await holds.place("stop", await browser.open("abcd", { link: SERVER }));
  await holds.place("pause");
  assert.equal(holds.reportFor("local").length, 1);
  const ids = holds.reportFor(SERVER).map(({ id }) => id);
  await holds.hear(SERVER, { lifted: ids, elsewhere: [{ id: ids[0] ?? "", how: "pause", atMs: 1 }] });
  assert.deepEqual(
    holds.views().map(({ id, resumable }) => [ids.includes(id), resumable]),
    [
      [true, true],
      [true, true],
      [false, false],
    ],
  );
  await holds.hear(SERVER, {});
  await holds.hear("local", { lifted: ids.slice(1) });
  checkNotHeld(browser.sessions, { link: "local", caller: "host" });
  assert.throws(() => checkNotHeld(browser.sessions, { link: SERVER, caller: "invented" }), held);
});

test("resuming one agent leaves a pause of all, and the other way round", async () => {
  const browser = new Browser();
  const { holds } = browser.sessions;
  const [stopped, other] = [await browser.open("abcd"), await browser.open("ci", { principal: "sidecar:ci" })];
  await holds.place("pause");
  await holds.place("stop", stopped);
  await resume(other);
  assert.deepEqual([stopped.held, other.held], ["stop", undefined]);
  await holds.place("pause");
  await resume(stopped);
  assert.deepEqual([stopped.held, other.held], ["pause", "pause"]);
});
