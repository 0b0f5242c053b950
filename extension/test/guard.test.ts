import assert from "node:assert/strict";
import { test } from "node:test";
import { checkAccess, isWebPage } from "../src/worker/guard/access";
import { checkCommand, checkCommands, filterEvent, needOfFunction } from "../src/worker/guard/allowlist";
import { RemoteRules, remotePrincipal } from "../src/worker/guard/remote-rules";
import { Browser } from "./browser";

const notAllowed = { reason: "method_not_allowed" };
const notClaimed = { reason: "agent_window_scope" };

test("methods that reach cookies, storage, other targets or files are refused", () => {
  const methods = `Network.getAllCookies Network.getCookies Network.setCookie Network.clearBrowserCookies Storage.getCookies
    Page.getCookies Storage.setCookies Storage.clearDataForOrigin DOMStorage.getDOMStorageItems IndexedDB.requestData
    CacheStorage.requestEntries Network.getResponseBody Network.getRequestPostData Network.loadNetworkResource
    Network.enable Fetch.enable Target.attachToTarget Target.sendMessageToTarget Target.createTarget
    Page.addScriptToEvaluateOnNewDocument DOM.setFileInputFiles Runtime.evaluate Runtime.callFunctionOn Runtime.addBinding
    Debugger.enable Tracing.start constructor __proto__`;
  for (const method of methods.split(/\s+/)) assert.throws(() => checkCommand({ method }), notAllowed, method);
});

test("a listed method is refused with a parameter that is not listed, or not harmless", () => {
  for (const [method, params] of [
    ["Page.reload", { scriptToEvaluateOnLoad: "1" }],
    ["Input.dispatchKeyEvent", { type: "keyDown", commands: ["paste"] }],
    ["Input.dispatchKeyEvent", { type: "keyDown", commands: "selectAll" }],
    ["Input.dispatchDragEvent", { type: "drop", data: { items: [], files: ["/notes.txt"] } }],
  ] as const)
    assert.throws(() => checkCommand({ method, params }), notAllowed, method);
  assert.equal(checkCommand({ method: "Input.dispatchKeyEvent", params: { commands: ["selectAll"] } }), "act");
});

test("input needs an operation and a document", () => {
  const request = { tabId: 1, commands: [{ method: "Input.insertText" }], operation: "a", document: { token: "d" } };
  assert.deepEqual(checkCommands(request), ["act"]);
  assert.throws(() => checkCommands({ ...request, operation: "" }), notAllowed);
  assert.throws(() => checkCommands({ ...request, document: undefined }), notAllowed);
  assert.deepEqual(checkCommands({ tabId: 1, commands: [{ method: "Input.setInterceptDrags" }] }), ["act"]);
});

test("only web pages are navigated to, or entered", () => {
  const navigate = (url: string) => checkCommand({ method: "Page.navigate", params: { url } });
  for (const url of ["file:///notes.txt", "chrome://version", "javascript:1", "chrome-extension://ours/config.json"]) {
    assert.throws(() => navigate(url), { reason: "restricted_tab_url" }, url);
    assert.equal(isWebPage(url), false, url);
  }
  for (const url of ["https://shop.example/", "about:blank"]) assert.equal(navigate(url), "act");
});

test("what is not known to read needs a claimed tab", () => {
  assert.equal(checkCommand({ method: "Page.captureScreenshot" }), "read");
  assert.equal(checkCommand({ method: "Page.printToPDF" }), "act");
  assert.deepEqual(["html", "moveFocus", "record", "unheardOf"].map(needOfFunction), ["read", "act", "act", "act"]);
});

test("an event keeps only its listed fields", () => {
  const request = { url: "https://shop.example/", method: "POST", headers: { Cookie: "id=1" }, postData: "word" };
  assert.equal(
    JSON.stringify(filterEvent("Network.requestWillBeSent", { requestId: "7", request })),
    '{"requestId":"7","request":{"url":"https://shop.example/","method":"POST"}}',
  );
  assert.equal(filterEvent("Network.responseReceivedExtraInfo", { headers: {} }), undefined);
});

test("a session acts only in its claimed tabs, and only the host's own read the person's", async () => {
  const browser = new Browser();
  const persons = browser.addTab("https://mail.example/");
  const host = await browser.open("host");
  await checkAccess(host, host.currentTabId, "act");
  await checkAccess(host, persons, "read");
  await assert.rejects(checkAccess(host, persons, "act"), notClaimed);
  await assert.rejects(checkAccess(host, browser.addTab("https://shop.example/", host.windowId), "read"), notClaimed);
  for (const fields of [{ principal: "sidecar:ci" }, { link: "wss://server.example/link" }]) {
    const other = await browser.open(JSON.stringify(fields), fields);
    await assert.rejects(checkAccess(other, persons, "read"), notClaimed);
    await assert.rejects(checkAccess(host, other.currentTabId, "read"), { reason: "tab_not_found" });
  }
  for (const hidden of [browser.addTab("chrome-extension://ours/prompt.html"), 999])
    await assert.rejects(checkAccess(host, hidden, "read"), { reason: "tab_not_found" });
});

test("a server gets nothing that supposes a shared machine", async () => {
  const apply = (op: string, args: object = {}) => new RemoteRules().apply({ op, args }, [], async () => "served");
  const input = (params: object) => apply("cdp", { commands: [{ method: "Input.dispatchKeyEvent", params }] });
  const refused = { reason: "remote_browser" };
  for (const op of ["browser.open", "download.await", "download.remove"]) await assert.rejects(apply(op), refused);
  await assert.rejects(apply("session.open", { focus: true }), refused);
  for (const keys of [
    ...[2, 4, 10].map((modifiers) => ({ windowsVirtualKeyCode: 86, modifiers })),
    { windowsVirtualKeyCode: 256 + 86, modifiers: 2 },
    { windowsVirtualKeyCode: 45, modifiers: 8 },
    ...[45, 67, 88].map((windowsVirtualKeyCode) => ({ windowsVirtualKeyCode, modifiers: 2 })),
    { windowsVirtualKeyCode: 46, modifiers: 8 },
    ...["Paste", "Copy", "Cut"].map((key) => ({ key })),
    { button: "middle" },
  ])
    await assert.rejects(input(keys), refused);
  for (const served of [input({ windowsVirtualKeyCode: 86 }), apply("evaluate"), apply("link.open")])
    assert.equal(await served, "served");
  assert.equal(remotePrincipal("wss://server.example/link", "host"), "server server.example (host)");
});

test("a server's share of tabs counts those that are on their way", async () => {
  const [rules, session] = [new RemoteRules(), await new Browser().open("abcd")];
  const create = () => rules.apply({ op: "tab.create" }, [session], async () => {});
  const outcomes = await Promise.allSettled(Array.from({ length: 80 }, create));
  assert.equal(outcomes.filter(({ status }) => status === "fulfilled").length, 62);
  await create();
});
