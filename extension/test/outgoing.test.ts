import assert from "node:assert/strict";
import { test } from "node:test";
import { describeBody } from "../src/worker/rules/outgoing";

const pairs = (body: string) => describeBody(body).fields?.map(({ name, value }) => `${name}=${value}`);

test("a body is taken apart by what it looks like, and its secrets are masked", () => {
  assert.deepEqual(pairs("title=A+b&_csrf=f00d&empty="), ["title=A b", "_csrf=•••", "empty="]);
  assert.deepEqual(pairs('{"user": {"password": "x", "tags": [1, null]}}'), [
    "user.password=•••",
    "user.tags.0=1",
    "user.tags.1=",
  ]);
  const part = (head: string, text: string) => `--b\r\nContent-Disposition: form-data; ${head}\r\n\r\n${text}\r\n`;
  const form = `${part('name="note"', "Hi")}${part('name="file"; filename="a.pdf"', "%PDF")}--b--\r\n`;
  assert.deepEqual(pairs(form), ["note=Hi", "file=a.pdf"]);
  assert.deepEqual(pairs("plain words"), ["=plain words"]);
});

test("a long value is left out whole", () => {
  assert.deepEqual(pairs(`text=${"a".repeat(5000)}`), ["text=(5000 characters)"]);
});

test("a body counts as GraphQL only if a server could read it no other way", () => {
  const graphql = (body: string) => describeBody(body).graphql;
  assert.deepEqual(graphql('{"query": "{ a }", "variables": {}}'), ["{ a }"]);
  assert.deepEqual(graphql('[{"query": "{ a }"}, {"query": "mutation { b }"}]'), ["{ a }", "mutation { b }"]);
  for (const body of ['{"query": "mutation { b }", "query": "{ a }"}', '{"query": "{ a }", "action": "delete"}'])
    assert.equal(graphql(body), undefined, body);
});
