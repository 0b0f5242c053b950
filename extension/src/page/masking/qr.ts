// The QR code that sets up an authenticator is its seed, as a picture.

const MIN_SIDE = 80;
const SETS_UP =
  /authenticat(?:or|ion app)|authentifi[ck]at(?:eur|or)|autenti(?:cador|catore)|two.(?:factor|step)|zwei.faktor|deux facteurs|\b(?:2fa|mfa|totp)\b|аутентификатор|двухфактор|验证器|驗證器|认证器|認証アプリ|인증 앱/i;
const SCANS = /scan|\bqr|escane|скан|扫|掃|スキャン|스캔/i;

/** Whether a page's text asks to scan a code with an authenticator. */
export function asksToScanSeed(text: string): boolean {
  return SCANS.test(text) && SETS_UP.test(text);
}

/** A code is square. It is drawn on the spot or called one, which a photograph is not. */
export function mayBeQRCode(element: Element): boolean {
  if (
    !(element instanceof HTMLImageElement || element instanceof HTMLCanvasElement || element instanceof SVGSVGElement)
  )
    return false;
  const { width, height } = element.getBoundingClientRect();
  if (width < MIN_SIDE || Math.abs(width - height) > width / 10) return false;
  if (!(element instanceof HTMLImageElement)) return true;
  const { src, alt, id, className } = element;
  return /^(data|blob):/.test(src) || /qr|otp|barcode|[2m]fa/i.test([src, alt, id, className].join());
}
