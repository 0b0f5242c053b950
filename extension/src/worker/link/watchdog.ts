// Does what a session's daemon would while that is away: ends its writes with their grant, and gives the person their tabs back.

import { clearSecrets } from "../debugger/without-debugger";
import type { Parts } from "../parts";
import type { Session } from "../session/sessions";
import type { Links } from "./links";

const AWAY_LIMIT_MS = 120_000;
const CHECK_MS = 5000;

/** Only the daemon knows which sites the ended grant was for, so all writes stop until it is back. */
async function endWrites(session: Session): Promise<void> {
  session.writesUntil = undefined;
  session.rules?.requests.unshift({ writes: true, when: ["confined", "screened", "worker"] });
  await session.save();
}

/** A link with sessions keeps the worker awake, and the alarm starts one that was stopped. */
export function watchDaemons({ sessions, loans }: Parts, links: Links): void {
  const check = async (session: Session): Promise<void> => {
    const away = links.of(session)?.status.state !== "connected";
    if (away !== (session.awaySince !== undefined)) {
      session.awaySince = away ? Date.now() : undefined;
      await session.save();
    }
    const left = away && session.writesUntil ? session.writesUntil - Date.now() : Number.POSITIVE_INFINITY;
    if (left <= 0) await endWrites(session);
    else if (left < CHECK_MS) setTimeout(() => check(session), left);
    const overdue = away && Date.now() - (session.awaySince ?? 0) >= AWAY_LIMIT_MS;
    if (!overdue || !Object.values(session.tabs).includes("borrowed")) return;
    await clearSecrets(session);
    await loans.returnAll(session);
  };
  const checkAll = () => sessions.loaded.then(() => sessions.all().map(check));
  links.changed.subscribe(checkAll);
  setInterval(checkAll, CHECK_MS);
}
