import assert from "node:assert/strict";
import { test } from "node:test";
import { openUnfocused } from "../src/worker/person/windows";

async function callsOn(os: string, focused: boolean): Promise<object[]> {
  const calls: object[] = [];
  Object.assign(chrome, {
    runtime: { getPlatformInfo: async () => ({ os }) },
    windows: {
      getLastFocused: async () => ({ focused }),
      create: async (data: object) => ({ id: calls.push(data) }),
      update: async (_: number, data: object) => calls.push(data),
    },
  });
  await openUnfocused({ url: "a", width: 1, height: 2 });
  return calls;
}

test("a window opens minimised only on a Mac whose person is in another program", async () => {
  const plain = [{ url: "a", width: 1, height: 2, focused: false }];
  assert.deepEqual(await callsOn("linux", false), plain);
  assert.deepEqual(await callsOn("mac", true), plain);
  assert.deepEqual(await callsOn("mac", false), [
    { url: "a", state: "minimized" },
    { width: 1, height: 2 },
  ]);
});
