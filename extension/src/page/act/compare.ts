// Tells a field that only changed the look of a text from one that changed its meaning.

export type Likeness = "exact" | "reformatted" | "different";

const SEPARATOR = /[\s\-‐-―()./,:+_]/;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
/** What a mask may put before a text: symbols, or a label that ends in one, as "https://" and "INV-" do. */
const FIXED_PREFIX = /^([^\p{L}\p{N}\-−]*|[\p{L}.:/]*\p{L}[-/:#@._]+\s?)$/u;
const COUNTRY_CODE = /^(\(?\+\d{1,3}\)?[\s\-()_]*|\d{1,3} \()$/;
const AMOUNT = /^(?<before>\D*?)(?<digits>\d(?:[\d.,'’ ]*\d)?|[.,]\d+)(?<after>\D*)$/u;

export function compare(given: string, held: string): Likeness {
  if (given === held) return "exact";
  return meansTheSame(plain(given), plain(held)) ? "reformatted" : "different";
}

function plain(text: string): string {
  return text.normalize().replace(/\s+/g, " ").trim().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

function meansTheSame(given: string, held: string): boolean {
  if (given.toLowerCase() === held.toLowerCase()) return true;
  // An emptied mask may still draw its slots.
  if (given === "") return !/[\p{L}\p{N}]/u.test(held.replace(COUNTRY_CODE, ""));
  if (isPositional(given)) return sameParts(given, held) || sameDay(given, held);
  const [asked, found] = [amountOf(given), amountOf(held)];
  const mayBePhone = /^\+\d{7,}$/.test(held);
  if (asked && found && !mayBePhone) return sameAmount(asked, found);
  // Without its point or its sign, a number is another number.
  if (asked && (asked.negative || !Number.isInteger(asked.value))) return false;
  return withoutPrefix(given, held).some((rest) => sameCharacters(given, rest));
}

/** A date, a time or an IP address, where it matters which digits belong together. */
function isPositional(text: string): boolean {
  return /^(\d{1,4}([/:]\d{1,4})+|\d{4}([-.]\d\d?){2}|(\d\d?[-.]){2}(\d\d|\d{4})|\d{1,3}(\.\d{1,3}){3})$/.test(text);
}

function partsOf(text: string): string[] {
  return text.match(/\d+/g) ?? [];
}

function sameParts(given: string, held: string): boolean {
  const [asked, found] = [partsOf(given), partsOf(held)];
  if (/\p{L}/u.test(held)) return false;
  if (found.length === 1) return asked.every((part) => part.length > 1) && asked.join("") === found[0];
  const isYearOf = (part: string, i: number): boolean => i > 0 && i === asked.length - 1 && found[i] === `20${part}`;
  return (
    asked.length === found.length && asked.every((part, i) => Number(part) === Number(found[i]) || isYearOf(part, i))
  );
}

/** The days that a text can mean: two, where day and month could be either way round. */
function daysOf(text: string): Set<string> {
  const parts = partsOf(text);
  const named = MONTHS.findIndex((month) => new RegExp(`\\b${month}`, "i").test(text)) + 1;
  const year = parts.find((part) => part.length === 4);
  const [first = 0, second = 0, ...more] = [
    ...(named ? [named] : []),
    ...parts.filter((part) => part !== year).map(Number),
  ];
  if (!year || more.length > 0) return new Set();
  const orders =
    named || parts[0] === year
      ? [[first, second]]
      : [
          [first, second],
          [second, first],
        ];
  return new Set(
    orders.filter(([month = 0, day = 0]) => month >= 1 && month <= 12 && day >= 1).map((order) => `${year},${order}`),
  );
}

/** A date that can be read in one way only may come back in another order. */
function sameDay(given: string, held: string): boolean {
  const [day, other] = daysOf(given);
  return day !== undefined && other === undefined && daysOf(held).has(day);
}

interface Amount {
  digits: string;
  /** The digits without grouping, or zeros that change nothing. A double would round a long number. */
  exact: string;
  value: number;
  negative: boolean;
  before: string;
  after: string;
}

function amountOf(text: string): Amount | undefined {
  const { before = "", digits = "", after = "" } = AMOUNT.exec(text)?.groups ?? {};
  const [, whole, , fraction = ""] =
    /^([1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|[1-9]\d{0,2}(?:[' ]\d{3})+)(\.(\d+))?$/.exec(digits) ??
    /^([1-9]\d{0,2}(?:[' ]\d{3})+|[1-9]\d{0,2}(?:\.\d{3}){2,})(,(\d+))?$/.exec(digits) ??
    /^([1-9]\d{0,2}\.\d{3})(,(\d+))$/.exec(digits) ??
    /^(\d*)([.,](\d+))?$/.exec(digits) ??
    [];
  // Slots of a mask, or words around the digits, make it something else.
  if (digits === "" || whole === undefined || /[_)]|\p{L}{4}/u.test(before + after)) return undefined;
  const exact = `${whole.replace(/\D/g, "").replace(/^0+/, "")}.${fraction.replace(/0+$/, "")}`;
  const negative = /(^|\p{Sc} ?|\p{L} )[-−]/u.test(before) || /^[-−]$/.test(after);
  return { digits, exact, value: Number(`0${exact}`), negative, before, after };
}

function sameAmount(asked: Amount, found: Amount): boolean {
  // A point before three digits groups them in much of the world.
  const grouped = Number.isInteger(asked.value) && /^[1-9]\d{0,2}\.\d{3}$/.test(found.digits);
  const equal = asked.exact === found.exact || (grouped && asked.exact === `${found.digits.replace(".", "")}.`);
  // A postcode is not a number.
  const lostZero = /^0\d{2,}$/.test(asked.digits) && !found.digits.startsWith("0");
  return equal && !lostZero && asked.negative === found.negative && sameUnit(asked, found);
}

/** A field may add a unit or a currency, or drop a sign for one, but not change it. */
function sameUnit(asked: Amount, found: Amount): boolean {
  const only = (pattern: RegExp, { before, after }: Amount): string =>
    ((before + after).match(pattern) ?? []).join("").toLowerCase();
  const [sign, newSign] = [only(/[\p{Sc}%]/gu, asked), only(/[\p{Sc}%]/gu, found)];
  if (sign && newSign && sign !== newSign) return false;
  const letters = only(/\p{L}/gu, asked);
  if (letters) return letters === only(/\p{L}/gu, found);
  return !/\p{Ll}$/u.test(found.before) && !/^\p{L}/u.test(found.after);
}

/** The text, and what is left of it without each start that could be a mask's own. */
function withoutPrefix(given: string, held: string): string[] {
  const rests = [held];
  const isPhone = /^[\d\s\-().]{6,}$/.test(given);
  for (let length = 1; length < Math.min(held.length, 30); length++) {
    const prefix = held.slice(0, length);
    if (FIXED_PREFIX.test(prefix) || (isPhone && COUNTRY_CODE.test(prefix))) rests.push(held.slice(length));
  }
  return rests;
}

/** Separators only group the digits of a code. Among words a field may add some, but all that was given has a meaning. */
function sameCharacters(given: string, held: string): boolean {
  const [asked, found] = [given.toLowerCase(), held.toLowerCase()];
  const isCode = /\d/.test(given) && !/\p{Ll}{3}/u.test(given);
  const decimals = (text: string): string => (text.match(/\d+[.,]\d+/g) ?? []).join();
  if ((!isCode || /\p{L}/u.test(given)) && decimals(asked) !== decimals(found)) return false;
  const wanted = [...asked].filter((char) => (isCode ? !SEPARATOR.test(char) : char !== " "));
  let next = 0;
  for (const char of found) {
    if (char === wanted[next]) next++;
    else if (!SEPARATOR.test(char)) return false;
  }
  return next === wanted.length;
}
