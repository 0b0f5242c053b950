import assert from "node:assert/strict";
import { test } from "node:test";
import { compare, type Likeness } from "../src/page/act/compare";

/** Each case is what was given and what the field holds, with " => " between them. */
function judge(name: string, want: Likeness, cases: string[]): void {
  test(name, () => {
    const wrong = cases.filter((pair) => compare(...(pair.split(" => ") as [string, string])) !== want);
    assert.deepEqual(wrong, []);
  });
}

judge("the same text is exact", "exact", ["Kim => Kim", " => ", "a\n b => a\n b"]);

judge("spaces, case and added separators are format", "reformatted", [
  "Kim  => Kim",
  "a\nb => a b",
  "Kim => KIM",
  "ab12cd => AB1 2CD",
  "abcdef => ABC-DEF",
  "Hello World => hello-world",
  "it's => it’s",
  "e\u0301 => \u00e9",
  "de89370400440532013000 => DE89 3704 0044 0532 0130 00",
  "AB123 => AB-123",
]);

judge("words keep their letters and their punctuation", "different", [
  "hello! => hello",
  "hello => hell",
  "hello => ",
  "new => kept",
  "a@b.c => abc",
  "O'Brien => OBrien",
  "café => caf",
  "abc => acb",
  "new => oldnew",
  "new => old new",
  "new => newold",
  "new => OLDnew",
  "C++ => C",
  " => kept",
  "pay 1250 now => pay 12,50 now",
  "v1.2 => v12",
  "1.5 kg => 15 kg",
]);

judge("a code may be grouped anew", "reformatted", [
  "5550100123 => (555) 010-0123",
  "555-010-0123 => 5550100123",
  "555.010.0123 => (555) 010-0123",
  "415 => (415) ___-____",
  "4111111111111111 => 4111 1111 1111 1111",
  "01122026 => 01/12/2026",
  "1226 => 12/26",
  "0930 => 09:30",
  "12-34-56 => 123456",
  "+1 202 555 0143 => +1 (202) 555-0143",
  "12345678901 => 123.456.789-01",
  " => (___) ___-____",
  " => +1 (",
]);

judge("a mask may have a prefix of its own", "reformatted", [
  "2025550143 => +1 (202) 555-0143",
  "2025550143 => 1 (202) 555-0143",
  "2025550143 => +12025550143",
  "1712345 => +49 171 2345",
  "kim => @kim",
  "example.test => https://example.test",
  "42 => INV-42",
  "ff0000 => #ff0000",
]);

judge("other digits are no prefix", "different", [
  "12 => 512",
  "5 => old5",
  "5 => 5old",
  "2025550143 => 92025550143",
  "415555012345 => +1 (415) 555-0123",
  "49381726 => 493817",
  "01712345 => +49 171 2345",
  "12 => +1 12",
]);

judge("an equal number is format", "reformatted", [
  "1200.5 => $1,200.50",
  "1234.5 => 1.234,50 €",
  "12,50 => 12.5",
  "12.50 => 12,50",
  "1250 => 1,250",
  "1250 => 1.250",
  "1250 => 1 250,00",
  "1,250 => 1250",
  "1250 => 1'250.00",
  "1234567 => 12,34,567",
  "1234567 => 1.234.567",
  "-5 => −5.00",
  "-5 => -$5",
  "-5 => $-5",
  ".5 => 0.50",
  "3 => 03",
  "03 => 3",
  "12 => 12 kg",
  "12 => USD 12",
  "$12 => 12",
  "5 => 5%",
  "0 => 0.00",
]);

judge("another number is not", "different", [
  "12,50 => 1250",
  "12,50 => $1,250",
  "1250 => 12,50",
  "1250 => 12.50",
  "1.50 => 150",
  "1.250 => 1250",
  "1.250 => 1,250",
  "1,250 => 1.25",
  "-5 => 5",
  "5 => -5",
  "5 => 5-",
  "1.5 => 1",
  "1.25 => 1.3",
  "125 => 0.125",
  "01234 => 1234",
  "5 => 5k",
  "$5 => €5",
  "12 kg => 12 lb",
  "12345678901234567891 => 12,345,678,901,234,567,890",
  "1.5 => 1-5",
  "12.5 => NaN",
  "5 => 0.05",
]);

judge("an equal date or time is format", "reformatted", [
  "1/12/2026 => 01/12/2026",
  "1/12/2026 => 01.12.2026",
  "1/12/26 => 01/12/2026",
  "01/12/2026 => 01122026",
  "9:30 => 09:30",
  "2026-03-14 => 03/14/2026",
  "2026-03-14 => 14.03.2026",
  "2026-03-14 => March 14, 2026",
  "14/03/2026 => 2026-03-14",
]);

judge("another date is not", "different", [
  "1/12/2026 => 11/22/026",
  "1/12/2026 => 1122026",
  "1/12/2026 => 12/01/2026",
  "2026-03-14 => 20/26/0314",
  "2026-03-14 => 03/15/2026",
  "2026-03-14 => May 14, 2026",
  "03/04/2026 => 2026-04-03",
  "1/26 => 12/6",
  "12/2026 => 12/20",
  "9:30 => 93:0",
  "9:30 => 9:30 PM",
  "10.1.11.1 => 10.11.1.1",
  "2026-03-14 => 2026-14-03",
]);
