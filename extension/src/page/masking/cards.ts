// Card numbers. One long number in ten passes their check, so the words around it decide.

const NUMBER =
  /(?<![\w.]|\w{3}\d[ -])(?:\d{4}(?:[\s-]\d{4}){3}|\d{4}[\s-]\d{6}[\s-]\d{4,5}|\d{14,19})(?!\w|[ -]\d\d(?:\d\d)?(?![\d/]))/g;
const ISSUED = /^(?:3[0689]\d{12}|3[47]\d{13}|(?:2[2-7]|35|[4-6]\d)\d{14}|62\d{17})$/;
const CARD = /card|\b(cc|pan)\b|visa|amex|credit|debit|karte|carte|tarjeta|cartão|карт|卡|カード/i;
export const OTHER_NUMBER =
  /order|invoice|tracking|transaction|iban|imei|account|serial|referen|loyal|member|library|reward|\bid\b|sku|parcel|ticket|订单|訂單|单号|流水/i;

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, char, i) => {
    const digit = Number(char) * (1 + (i % 2));
    return total + (digit > 9 ? digit - 9 : digit);
  }, 0);
  return sum % 10 === 0;
}

/** Whether a text could be a card number, whatever it is called. */
export function isCardNumber(text: string): boolean {
  const digits = text.replace(/[\s-]/g, "");
  return ISSUED.test(digits) && passesLuhn(digits);
}

/** The card numbers in a text. Without a word for or against, one that is written in a card's groups is taken for one. */
export function cardsIn(text: string, label: () => string): string[] {
  if (text.length < 14 || !/\d{4}/.test(text)) return [];
  return [...text.matchAll(NUMBER)].flatMap(({ 0: number, index }) => {
    if (!isCardNumber(number)) return [];
    const telling = [text.slice(Math.max(index - 30, 0), index), label()].find(
      (words) => OTHER_NUMBER.test(words) || CARD.test(words),
    );
    return (telling === undefined ? /\D/.test(number) : !OTHER_NUMBER.test(telling)) ? number : [];
  });
}
