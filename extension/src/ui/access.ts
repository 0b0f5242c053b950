// What each agent may do, and the sites that none may use.

import type { Overview, SiteGrant } from "../protocol.gen";
import { ask, fromTemplate, make, part, say, showRows, when } from "./page";
import { levelTag } from "./question";

function lasting({ session, untilMs }: SiteGrant): string {
  const ends = [session && `for the task of session ${session}`, untilMs && `until ${when(untilMs)}`];
  return ends.filter(Boolean).join(", ") || "always";
}

function grantLine(grant: SiteGrant): HTMLElement {
  const what = grant.request
    ? [make("span", "tag", "Only reads"), " ", make("code", "", grant.request)]
    : [levelTag(grant.write)];
  return make("li", "", ...what, ` ${lasting(grant)}`, grant.reason ? make("q", "task", grant.reason) : "");
}

export function showAccess(root: HTMLElement, daemon: string, { access = [], denied = [] }: Overview): void {
  const agents = access.map((each) => ({ id: each.principal, ...each }));
  showRows(part(".agents", root), fromTemplate("#agent"), agents, (card, { principal, rules = [], grants = [] }) => {
    say("h3", card, principal);
    say(
      ".rules",
      card,
      rules.join(" ") || (grants.length > 0 ? "" : "It has no grants, and must ask before it uses a site."),
    );
    const sites = [...Map.groupBy(grants, ({ site }) => site)].map(([id, ofSite]) => ({ id, ofSite }));
    showRows(part(".grants", card), fromTemplate("#grant"), sites, (row, { id: site, ofSite }) => {
      say(".site", row, site);
      part(".levels", row).replaceChildren(...ofSite.map(grantLine));
      const revoke = part(".revoke", row);
      revoke.ariaLabel = `Revoke ${site} from ${principal}`;
      // The second click of a double click would land on the next row.
      revoke.onclick = (event) => event.detail < 2 && ask({ kind: "revoke", daemon, principal, site });
    });
  });
  part(".no-agents", root).hidden = agents.length > 0;
  part(".denied", root).replaceChildren(...denied.map((site) => make("li", "tag", site)));
  part(".none-denied", root).hidden = denied.length > 0;
}
