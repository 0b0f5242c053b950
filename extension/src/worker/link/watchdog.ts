// Gives the person their tabs back when a session's daemon stays away.

import { clearSecrets } from "../debugger/without-debugger";
import type { Parts } from "../parts";
import type { Session } from "../session/sessions";
import type { Links } from "./links";

const AWAY_LIMIT_MS = 120_000;
const CHECK_MS = 5000;

/** A link with sessions keeps the worker awake, and the alarm starts one that was stopped. */
export function watchDaemons({ sessions, loans }: Parts, links: Links): void {
  const check = async (session: Session): Promise<void> => {
    const away = links.of(session)?.status.state !== "connected";
    if (away !== (session.awaySince !== undefined)) {
      session.awaySince = away ? Date.now() : undefined;
      await session.save();
    }
    const overdue = away && Date.now() - (session.awaySince ?? 0) >= AWAY_LIMIT_MS;
    if (!overdue || !Object.values(session.tabs).includes("borrowed")) return;
    await clearSecrets(session);
    await loans.returnAll(session);
  };
  const checkAll = () => sessions.loaded.then(() => sessions.all().map(check));
  links.changed.subscribe(checkAll);
  setInterval(checkAll, CHECK_MS);
}
