import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeBody } from "../src/bodies";
import { maskEncoded } from "../src/worker/masking/encoded";
import { credentialsIn, maskedHeaders } from "../src/worker/masking/headers";
import { Run } from "../src/worker/network/run";

test("no header keeps a credential", () => {
  const token = "r9Bh4Nv7Qa2Xe6Jm";
  const secret = ["Cookie", "Set-Cookie", "Authorization", "Proxy-Authorization", "X-Api-Key", "X-CSRFToken", "x-auth"];
  for (const name of secret) assert.deepEqual(Object.values(maskedHeaders({ [name]: "plain" })), ["•••"], name);
  assert.deepEqual(maskedHeaders({ "X-Thing": `v=1; ${token}`, ETag: token, "X-Request-Id": token, "X-Total": "60" }), {
    "x-thing": "v=1; •••",
    etag: token,
    "x-request-id": token,
    "x-total": "60",
  });
  assert.deepEqual(credentialsIn({ Authorization: `Bearer ${token}`, "X-Token": "undefined", ETag: token }), [token]);
});

test("a password is masked in base64 at any offset, and in hex", () => {
  const password = "c0rrect?>>horsé";
  for (const before of ["", "a:", "an:", "ann:"]) {
    const bytes = Buffer.from(`${before}${password}`);
    for (const encoded of [
      encodeURIComponent(bytes.toString("base64")),
      bytes.toString("base64url"),
      bytes.toString("hex"),
    ])
      assert.match(maskEncoded(`u=ann&p=${encoded}&n=1`, [password]), /^u=ann&p=\w{0,8}•••(%3D)*&n=1$/);
  }
  assert.equal(maskEncoded(btoa("something else"), [password]), btoa("something else"));
});

test("a body is text by its content", () => {
  const bytes = (text: string) => Uint8Array.from(text, (char) => char.charCodeAt(0));
  assert.equal(decodeBody(bytes("\xef\xbb\xbfa=b"), "application/octet-stream")?.text, "a=b");
  assert.equal(decodeBody(bytes("a\0b"), "text/plain")?.text, "a\0b");
  for (const binary of ["a\0b", "\x89PNG", "%PDF-1.4"]) assert.equal(decodeBody(bytes(binary), ""), undefined);
});

test("a capture gives up its oldest bodies, and then its oldest requests", () => {
  const run = new Run({ id: "d1", tab_id: 1, state: "capturing", started_at: 0, requests: 0, bytes: 0 });
  const add = (i: number) => run.add(String(i), { url: "https://a.test/" }, null, 0);
  for (let i = 0; i < 120; i++) run.setBody(add(i), "response_body", "x".repeat(100_000));
  const states = [...run.entries.values()].map(({ request }) => request.response_body?.state);
  assert.deepEqual([states.length, states[0], states.at(-1)], [120, "evicted", "truncated"]);
  assert.ok(run.info.bytes <= 8 << 20 && run.info.bytes > 7 << 20);
  for (let i = 120; i < 2100; i++) add(i);
  assert.deepEqual([run.info.requests, run.info.dropped, run.open.size], [2000, 100, 2000]);
  assert.equal(run.entries.values().next().value?.request.id, "d1:n101");
});
