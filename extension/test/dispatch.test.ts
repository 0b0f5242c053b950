import assert from "node:assert/strict";
import { test } from "node:test";
import { dispatch, expectOperation, settleOperation } from "../src/worker/guard/dispatch";
import { DocumentGone } from "../src/worker/refusal";
import type { Session } from "../src/worker/session/sessions";
import { Browser, newJob } from "./browser";

function input(session: Session, operation: string | undefined, send = async () => {}, job = newJob()): Promise<void> {
  return dispatch(session, { tabId: session.currentTabId, operation }, job, (hand) => hand(send));
}

const never = async () => assert.fail("the input was sent");

test("input is on record before it is sent, and acknowledged afterwards", async () => {
  const browser = new Browser();
  const session = await browser.open("abcd");
  await input(session, "a", async () => {
    assert.equal(await settleOperation(await browser.afterRestart(session), "a"), "sent");
  });
  assert.equal(await settleOperation(session, "a"), "acknowledged");
});

test("expected input is on record already, and counts as sent only for a new worker", async () => {
  const browser = new Browser();
  const session = await browser.open("abcd");
  await Promise.all([expectOperation(session, "a"), expectOperation(session, "b")]);
  assert.equal(await settleOperation(await browser.afterRestart(session), "a"), "sent");
  browser.beforeWrite = () => assert.fail("it was stored again");
  await input(session, "a");
  browser.beforeWrite = async () => {};
  assert.equal(await settleOperation(session, "a"), "acknowledged");
  assert.equal(await settleOperation(session, "b"), "not_sent");
  await expectOperation(session, "b");
  await assert.rejects(input(session, "b", never), { code: "cancelled" });
});

test("input that cannot be put on record is not sent", async () => {
  const [browser, job] = [new Browser(), newJob()];
  const session = await browser.open("abcd");
  browser.beforeWrite = () => Promise.reject(new Error("storage is full"));
  await assert.rejects(input(session, "a", never, job), /storage is full/);
  await assert.rejects(expectOperation(session, "b"), /storage is full/);
  await assert.rejects(input(session, "b", never), /storage is full/);
  assert.equal(job.dispatch, "not_sent");
  browser.beforeWrite = async () => {};
});

test("an operation that was settled as not sent never is", async () => {
  const session = await new Browser().open("abcd");
  assert.equal(await settleOperation(session, "a"), "not_sent");
  await assert.rejects(input(session, "a", never), { code: "cancelled" });
});

test("input that is cancelled while it is put on record is not sent", async () => {
  const [session, cancel] = [await new Browser().open("abcd"), new AbortController()];
  const job = newJob(cancel.signal);
  const sending = input(session, "a", never, job);
  cancel.abort();
  await assert.rejects(sending, { name: "AbortError" });
  assert.deepEqual([job.dispatch, await settleOperation(session, "a")], ["not_sent", "not_sent"]);
});

test("a refusal says how far its own input got, and the record how far the operation's did", async () => {
  const session = await new Browser().open("abcd");
  const outcome = async (operation: string | undefined, work: Parameters<typeof dispatch>[3]) => {
    const job = newJob();
    await assert.rejects(dispatch(session, { tabId: 1, operation }, job, work));
    return `${job.dispatch} ${operation && (await settleOperation(session, operation))}`;
  };
  const taken = async () => {};
  const failing = () => Promise.reject(new Error("no"));
  const gone = () => Promise.reject(new DocumentGone());
  assert.equal(await outcome("a", failing), "not_sent not_sent");
  assert.equal(await outcome("b", (send) => send(gone)), "not_sent not_sent");
  assert.equal(await outcome("c", (send) => send(failing)), "sent sent");
  assert.equal(await outcome("d", (send) => send(taken).then(failing)), "acknowledged acknowledged");
  assert.equal(await outcome("d", (send) => send(gone)), "not_sent acknowledged");
  assert.equal(await outcome("e", (send) => send(taken, true).then(() => send(gone))), "sent sent");
  assert.equal(await outcome(undefined, (send) => send(failing)), "not_sent undefined");
});

test("a request that sent nothing does not erase what another of its operation sent", async () => {
  const session = await new Browser().open("abcd");
  let fail = (_: Error) => {};
  const first = input(session, "a", () => new Promise((_, reject) => (fail = reject)));
  await input(session, "a");
  fail(new DocumentGone());
  await assert.rejects(first);
  assert.equal(await settleOperation(session, "a"), "acknowledged");
});

test("an old operation is forgotten, and never taken for one that was not sent", async () => {
  const session = await new Browser().open("abcd");
  for (let id = 100; id < 140; id++) await input(session, String(id));
  assert.equal(await settleOperation(session, "100"), "forgotten");
  assert.equal(await settleOperation(session, "139"), "acknowledged");
});

test("a change of sign-in stops a new action, but not one that has begun or that leaves", async () => {
  const session = await new Browser().open("abcd");
  const tabId = session.currentTabId;
  await input(session, "a");
  session.signInChanges = [{ tabId, host: "shop.example", at: 0 }];
  await expectOperation(session, "b");
  await assert.rejects(input(session, "b", never), { reason: "stale_origin" });
  await input(session, "a");
  await dispatch(session, { tabId, operation: "c", leaves: true }, newJob(), (send) => send(async () => {}));
});
