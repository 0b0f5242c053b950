// The parts of a handshake that every link shares.

import { type Hello, PROTOCOL } from "../../protocol.gen";
import type { Settings } from "../settings";

const HANDSHAKE_TIMEOUT_MS = 10_000;

export async function exchange<Answer>(socket: WebSocket, message: object): Promise<Answer> {
  socket.send(JSON.stringify(message));
  return JSON.parse(((await next(socket, "message")) as MessageEvent<string>).data);
}

export function next(socket: WebSocket, type: "open" | "message"): Promise<Event> {
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS);
    signal.addEventListener("abort", () => reject(new Error("the handshake stalled")));
    socket.addEventListener("close", ({ reason }) => reject(new Error(reason || "the link closed")), { signal });
    socket.addEventListener(type, resolve, { signal, once: true });
  });
}

type Brand = { brand: string; version: string };

export async function hello(settings: Settings, sessions: string[], defaultLabel = ""): Promise<Hello> {
  const brands = (navigator as { userAgentData?: { brands: Brand[] } }).userAgentData?.brands ?? [];
  const brand =
    brands.find((b) => !/Chromium|Not.A.Brand/i.test(b.brand)) ?? brands.find((b) => b.brand === "Chromium");
  const { instanceId, label } = await settings.value;
  return {
    protocol: PROTOCOL,
    instanceId,
    browserName: brand?.brand ?? "Chromium",
    browserVersion: brand?.version ?? "",
    extensionVersion: chrome.runtime.getManifest().version.split(".", 3).join("."), // a fourth part marks the build
    os: (await chrome.runtime.getPlatformInfo()).os,
    label: label || defaultLabel,
    sessions,
  };
}
