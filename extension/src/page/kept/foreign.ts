// Stand-ins for the style sheets of other origins, whose rules a script may not read. The worker gets their
// text from the browser. Without them, any change might have restyled anything.

/** Imports must come first, and a stand-in cannot have any. */
const IMPORT = /@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"');]+))[^;]*;?/g;
const MAX_SHEETS = 50;

interface StandIn {
  sheet: CSSStyleSheet;
  imports: string[];
}

/** By address. Undefined is for one that has been asked for, and has not come. */
const standIns = new Map<string, StandIn | undefined>();
const own = new WeakSet<CSSStyleSheet>();
let wanted: string[] = [];

export const isStandIn = (sheet: CSSStyleSheet): boolean => own.has(sheet);

/** Returns those for a sheet and its imports, if all have come. */
export function standInsFor(address: string): CSSStyleSheet[] | undefined {
  const addresses = new Set([address]);
  for (const one of addresses) {
    if (!standIns.has(one) && standIns.size < MAX_SHEETS) {
      standIns.set(one, undefined);
      wanted.push(one);
    }
    for (const imported of standIns.get(one)?.imports ?? []) addresses.add(imported);
  }
  const found = [...addresses].flatMap((one) => standIns.get(one)?.sheet ?? []);
  return found.length === addresses.size ? found : undefined;
}

/** The addresses of the sheets that have been missed since the last call. */
export function takeWantedSheets(): string[] {
  const taken = wanted;
  wanted = [];
  return taken;
}

export function addStandIn(address: string, text: string): void {
  const imports: string[] = [];
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(
    text.replace(IMPORT, (_, ...[double, single, bare]: string[]) => {
      imports.push(URL.parse(double ?? single ?? bare ?? "", address)?.href ?? "");
      return "";
    }),
  );
  own.add(sheet);
  standIns.set(address, { sheet, imports });
}
