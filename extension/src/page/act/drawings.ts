// Tells whether a canvas has been drawn on, which no mutation shows.

/** Comparing more pixels would cost more than the action. */
const MAX_PIXELS = 4_000_000;

/** A checksum of every pixel: a smaller copy would lose a thin line. */
function checksum(canvas: HTMLCanvasElement): number | undefined {
  const { width, height } = canvas;
  if (width * height > MAX_PIXELS) return undefined;
  try {
    const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    copy?.drawImage(canvas, 0, 0);
    const pixels = new Int32Array(copy?.getImageData(0, 0, width, height).data.buffer ?? []);
    let sum = 0;
    for (let i = 0; i < pixels.length; i++) sum = (Math.imul(sum, 31) + (pixels[i] ?? 0) + (sum >>> 16)) | 0;
    return sum;
  } catch {
    return undefined; // it is empty, or holds a picture of another site
  }
}

export class Drawing {
  private readonly before: number | undefined;

  constructor(readonly canvas: HTMLCanvasElement) {
    this.before = checksum(canvas);
  }

  get hasChanged(): boolean {
    return checksum(this.canvas) !== this.before;
  }
}

/** Notes what the target shows if it is a canvas, and then the other canvases in view, as far as the limit goes. */
export function drawingsInView(target: Element | undefined): Drawing[] {
  const drawings: Drawing[] = [];
  let room = MAX_PIXELS;
  for (const canvas of new Set([target, ...document.getElementsByTagName("canvas")])) {
    if (!(canvas instanceof HTMLCanvasElement) || canvas.width * canvas.height > room) continue;
    const { top, bottom } = canvas.getBoundingClientRect();
    if (bottom <= 0 || top >= innerHeight) continue;
    room -= canvas.width * canvas.height;
    drawings.push(new Drawing(canvas));
  }
  return drawings;
}
