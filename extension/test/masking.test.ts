import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import type { Session } from "../src/worker/session/sessions";
import { Browser } from "./browser";

const TOKEN = "Zq7xK2Ab1Cd2Ef3Gh4Ij5Kl6";

async function masked<Message extends object>({ secrets }: Session, message: Message): Promise<Message> {
  return JSON.parse(await secrets.maskMessage(message, true));
}

async function knowing(...secrets: string[]): Promise<Session> {
  const browser = new Browser();
  browser.cookies.push(TOKEN, "dark-high-contrast-mode", "America%2FLos_Angeles", "2024-03-01T09:00:00Z");
  const session = await browser.open("abcd");
  session.secrets.learn(secrets);
  return session;
}

test("a secret is masked as text, HTML, JSON and addresses spell it", async () => {
  const spellings = [
    'plum & "tree"',
    'plum &amp; "tree"',
    'plum & \\"tree\\"',
    "plum%20%26%20%22tree%22",
    "plum+%26+%22tree%22",
    "plum%20&%20%22tree%22",
    "plum%2520%2526%2520%2522tree%2522",
    "plum &amp; &quot;tree&quot;",
    "plum&nbsp;&#38;&#32;&#x22;tree&#034;",
    'plum \\u0026 \\\\\\"tree\\\\\\"',
    'plum\n  & "tree"',
  ];
  assert.deepEqual(await masked(await knowing(spellings[0]), spellings), Array(spellings.length).fill("•••"));
  const accented = ["pä/ß 😀x", "p%c3%a4%2f%C3%9F+%F0%9F%98%80x", "p\\u00e4\\/\\u00df \\ud83d\\ude00x"];
  assert.deepEqual(await masked(await knowing(" pä/ß   😀x "), accented), Array(accented.length).fill("•••"));
});

test("a long secret is one mask, and a number is masked only where it stands by itself", async () => {
  const long = Array.from({ length: 500 }, (_, i) => `${i}+`).join("");
  const session = await knowing(long, "560001");
  const texts = [`a ${long} b`, "code 560001.", "q=%20560001", "Invoice 25600019"];
  assert.deepEqual(await masked(session, texts), ["a ••• b", "code •••.", "q=%20•••", "Invoice 25600019"]);
});

test("a password that equals one of our own words, or a site's name, breaks neither", async () => {
  const session = await knowing("button", "not_sent", "Delete");
  const kept = { role: "button", dispatch: "not_sent", control: { name: "Delete" } };
  const message = await masked(session, { ...kept, text: "button", url: "https://button.example/button" });
  assert.deepEqual(message, { ...kept, text: "•••", url: "https://button.example/•••" });
  assert.deepEqual(session.secrets.maskForeign({ role: "button", button: 1 }), { role: "•••", "•••": 1 });
});

test("a cookie that looks generated is masked, also where it is cut short, and ordinary values are not", async () => {
  const session = await knowing();
  assert.deepEqual(await masked(session, [`id=${TOKEN};`, `${TOKEN.slice(0, 18)}…`]), ["id=•••;", "•••…"]);
  const ordinary = [
    ...[
      "Order 112-4938271-5820314",
      "9fceb02d0ae598e95dc970b74767f19372d61af8",
      "3f2504e0-4f89-41d3-9a0c-0305e82c3301",
    ],
    ...["dark-high-contrast-mode", "America/Los_Angeles", "2024-03-01T09:00:00Z"],
  ];
  assert.deepEqual(await masked(session, ordinary), ordinary);
});

test("a cookie is a credential by its name, its flags and its look", async () => {
  const browser = new Browser();
  const [uuid, other, third] = [1, 2, 3].map((n) => `3f2b8c1e-7a4d-4e9b-9c1a-5d6e7f8a9b0${n}`);
  const credentials = [
    { name: "SESSION", value: uuid },
    { name: "x", value: other, httpOnly: true },
    { name: "like_it", value: "8c1e3f2b7a4d4e9b", httpOnly: true },
    { name: "y", value: "qW3_eR5t-Y7uI9oP_aS2dF4g" },
  ];
  const identifiers = [
    { name: "workspace", value: third, httpOnly: true },
    { name: "last_order", value: "ORD-2026-12-A1B2C3D4", httpOnly: true },
    { name: "login", value: "christopherjohnson1985" },
    { name: "p", value: "5f8d0d55b54764421b7156c3" },
  ];
  browser.cookies.push(...credentials, ...identifiers);
  const values = [...credentials, ...identifiers].map(({ value }) => value);
  assert.deepEqual(await masked(await browser.open("abcd"), values), [...values].fill("•••", 0, credentials.length));
});

test("a typed secret outlasts any number of tokens, and a word lasts until the next report", async () => {
  const session = await knowing();
  const none = { secrets: [], typed: [], words: [], ordinary: [] };
  session.secrets.note({ ...none, typed: ["tulip-orbit"], words: ["postgres"] });
  assert.deepEqual(await masked(session, ["postgres postgres_backup"]), ["••• postgres_backup"]);
  for (const page of [1, 2, 3])
    session.secrets.note({ ...none, secrets: Array.from({ length: 2000 }, (_, i) => `token ${page} ${i}`) });
  assert.deepEqual(await masked(session, ["tulip-orbit postgres"]), ["••• postgres"]);
});

test("the start of a secret is masked where the page script cut it", async () => {
  const { secrets } = await knowing("tulip-orbit");
  const cuts = [
    { kept: "Key tulip-", rest: "orbit" },
    { kept: "Plain wo", rest: "rds tulip-orbit" },
  ];
  const result = await secrets.maskFragments({ document: "d", nodes: 0, value: ["Key tulip-…", "Plain wo…"], cuts });
  assert.deepEqual([result.value, result.cuts], [["Key •••", "Plain wo…"], [{ kept: "Plain wo", rest: "rds •••" }]]);
});

test("only the link that was held back gets its secrets again", async () => {
  const session = await knowing("tulip-orbit");
  const link = `https://shop.example/?key=tulip-orbit&id=${TOKEN}`;
  session.secrets.link = link;
  const [told] = await masked(session, [link]);
  assert.equal(told, "https://shop.example/?key=•••&id=•••");
  assert.equal(session.secrets.unmaskLink(told), link);
  const elsewhere = told.replace("shop", "thief");
  assert.equal(session.secrets.unmaskLink(elsewhere), elsewhere);
});

test("secrets outlast the worker, and go with their session", async () => {
  const browser = new Browser();
  const [first, other] = [await browser.open("abcd"), await browser.open("efgh")];
  first.secrets.learn(["tulip-orbit"]);
  await masked(first, {});
  assert.deepEqual(await masked(other, ["tulip-orbit"]), ["tulip-orbit"]);
  const session = await browser.afterRestart(first);
  await browser.sessions.remove(session);
  session.secrets.learn(["plum tree"]);
  assert.deepEqual(await masked(session, ["tulip-orbit"]), ["•••"]); // a late reply
  assert.deepEqual(Object.keys(browser.storage), ["session efgh"]);
});

test("no message leaves before its secrets are stored", async () => {
  const browser = new Browser();
  const session = await browser.open("abcd");
  browser.beforeWrite = () => Promise.reject(new Error("storage is full"));
  session.secrets.learn(["tulip-orbit"]);
  await assert.rejects(masked(session, {}), /storage is full/);
  browser.beforeWrite = () => turn();
  await masked(session, {});
  assert.match(browser.storage["secrets abcd"], /tulip-orbit/);
});

test("what is stored is bounded, and keeps the latest secrets", async () => {
  const browser = new Browser();
  const session = await browser.open("abcd");
  const many = Array.from({ length: 5000 }, (_, i) => `${i} `.padEnd(100, "x"));
  session.secrets.learn([...many, "tulip-orbit", "y".repeat(200_000)]);
  await turn();
  assert.ok(browser.storage["secrets abcd"].length < 110_000);
  assert.deepEqual(await masked(await browser.afterRestart(session), [many[4999], "tulip-orbit"]), ["•••", "•••"]);
});
