import assert from "node:assert/strict";
import { test } from "node:test";
import type { RequestRule } from "../src/protocol.gen";
import { openersSource, ownSource } from "../src/worker/debugger/source";
import { denies, refuses } from "../src/worker/rules/match";
import { SiteRules } from "../src/worker/rules/site-rules";
import { translate } from "../src/worker/rules/table";
import { Browser } from "./browser";

const noBank = { requests: [{ domains: ["bank.example"] }], strict: true };

/** Rules of which no two can be joined. */
function alternating(name: string, length: number): RequestRule[] {
  return Array.from({ length }, (_, i) => ({ allow: i % 2 === 0, domains: [`${name}${i}.example`] }));
}

test("the first rule that matches decides, for a domain and all under it", async () => {
  const requests = [
    { allow: true, domains: ["help.bank.example"] },
    ...noBank.requests,
    { pattern: ":81/" },
    { writes: true },
  ];
  const session = await new Browser().open("abcd", { rules: { requests } });
  for (const url of ["https://bank.example/", "https://www.bank.example./", "http://shop.example:81/"])
    assert.equal(refuses(session, { url }), true, url);
  for (const url of ["https://help.bank.example/", "https://riverbank.example/", "https://shop.example/bank.example"])
    assert.equal(refuses(session, { url }), false, url);
  assert.equal(refuses(session, { url: "https://shop.example/", method: "POST" }), true);
});

test("a document is judged by its own address, or by the site that made it", () => {
  const source = (url: string, origin: string) => ownSource({ url, origin });
  assert.equal(source("https://bank.example/a", "null"), "https://bank.example/a");
  assert.equal(source("blob:https://bank.example/1", "null"), "https://bank.example/");
  assert.equal(source("about:srcdoc", "https://bank.example"), "https://bank.example/");
  for (const url of ["about:srcdoc", "data:text/html,a", "blob:null/1"]) assert.equal(source(url, "null"), undefined);

  const blank = { token: "", url: "about:blank", origin: "null", referrer: "", hasOpener: false };
  assert.equal(openersSource(blank), "");
  assert.equal(openersSource({ ...blank, referrer: "https://bank.example/" }), "https://bank.example/");
  assert.equal(openersSource({ ...blank, hasOpener: true }), null);
});

test("a document from an unknown site is denied wherever any site is", async () => {
  const browser = new Browser();
  const [kept, readOnly] = [
    await browser.open("a", { rules: noBank }),
    await browser.open("b", { rules: { requests: [{ writes: true }] } }),
  ];
  const sources = [null, "", "https://bank.example/a", "https://shop.example/"];
  assert.deepEqual(
    sources.map((source) => denies(kept, source)),
    [true, false, true, false],
  );
  assert.equal(denies(readOnly, null), false);
});

test("a list of sites costs one rule, and earlier rules outrank later ones", () => {
  const requests = [{ allow: true, domains: ["a.example"] }, { allow: true, domains: ["b.example"] }, {}];
  const outline = (contested: boolean) =>
    translate(requests, { tabIds: [1] }, contested).map(
      ({ priority, action, condition: c }) =>
        `${priority} ${action.type} ${c.requestDomains} -${c.excludedRequestDomains}`,
    );
  assert.deepEqual(outline(false), ["2 allow a.example,b.example -", "1 block undefined -"]);
  // Where another session's rules apply too, an allow would undo their blocks.
  assert.deepEqual(outline(true), ["1 block undefined -a.example,b.example"]);
});

test("rules cover a session's tabs, popups and workers, and end with it", async () => {
  const browser = new Browser();
  const [rules, persons] = [new SiteRules(browser.sessions), browser.addTab("https://mail.shop.example/")];
  const session = await browser.open("abcd", {}, "https://shop.example/");
  await rules.set(session, noBank);
  const [tabs, popups, workers] = browser.rules.map(({ condition }) => condition);
  assert.deepEqual(tabs.tabIds, [session.currentTabId]);
  assert.deepEqual(popups.excludedTabIds, [-1, persons, session.currentTabId]);
  assert.deepEqual(workers.tabIds, [-1]);
  for (const { initiatorDomains, excludedInitiatorDomains } of [popups, workers])
    assert.deepEqual([initiatorDomains, excludedInitiatorDomains], [["shop.example"], ["mail.shop.example"]]);
  await browser.sessions.remove(session);
  await rules.inForce();
  assert.deepEqual(browser.rules, []);
});

test("rules that are not valid, or exceed a server's share, block everything for that session alone", async () => {
  const [browser, link] = [new Browser(), "wss://server.example/link"];
  const rules = new SiteRules(browser.sessions);
  const [first, second, local] = [
    await browser.open("a", { link }),
    await browser.open("b", { link }),
    await browser.open("c"),
  ];
  for (const bad of [
    { requests: alternating("a", 4999) },
    { requests: Array.from({ length: 999 }, (_, port) => ({ pattern: `:${port}/` })) },
    { requests: [], selectors: ["p".repeat(1 << 20)] },
    { requests: [{ pattern: "(?<=a)b" }] },
    { requests: [{ domains: ["bücher.example"] }] },
    { requests: [{ domains: [] }] },
  ]) {
    await rules.set(first, { requests: [] });
    await assert.rejects(rules.set(first, bad), { reason: "rules_not_in_force" });
    assert.equal(refuses(first, { url: "https://shop.example/" }), true);
  }
  // The share is the link's, however many sessions it opens.
  await rules.set(first, { requests: alternating("a", 160) });
  await assert.rejects(rules.set(second, { requests: alternating("b", 160) }), { reason: "rules_not_in_force" });
  await rules.set(local, { requests: alternating("c", 1000) });
});
