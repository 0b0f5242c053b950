// bsk writes a new build over an unpacked extension, but the browser runs the old one until it is reloaded.

import type { Parts } from "../parts";
import { ignore } from "../refusal";

function buildOf({ version, background }: chrome.runtime.Manifest): string {
  return JSON.stringify([version, background]);
}

async function isOutdated(): Promise<boolean> {
  const onDisk = await fetch("manifest.json", { cache: "no-store" })
    .then((response) => response.json())
    .catch(ignore);
  return onDisk !== undefined && buildOf(onDisk) !== buildOf(chrome.runtime.getManifest());
}

/** Returns only if this build is to go on. A reload wipes the record of the loans, so they are all ended first. */
export async function reloadIfOutdated({ sessions, tabs }: Parts): Promise<void> {
  // The launcher leaves that file in a browser that would switch off an extension which reloads.
  if (!(await isOutdated()) || (await fetch("no-reload", { cache: "no-store" }).catch(ignore))?.ok) return;
  for (const session of sessions.all()) await tabs.closeSession(session, { leaked: true });
  // One that could not return a tab is still there, and the next attempt to connect tries again.
  if (sessions.all().length > 0) throw new Error("a session is still open");
  chrome.runtime.reload();
  await new Promise(ignore); // the browser ends this worker
}
