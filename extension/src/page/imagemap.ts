// The links of an image map have no boxes: they are shapes on a picture.

/** A shape is searched at so many points along each side. */
const GRID = 9;

function mapOf(image: HTMLImageElement): Element | null {
  const name = image.useMap.startsWith("#") ? CSS.escape(image.useMap.slice(1)) : "";
  return name ? (image.getRootNode() as ParentNode).querySelector(`map[name="${name}"], map[id="${name}"]`) : null;
}

export function areasOn(image: Element): HTMLAreaElement[] {
  return image instanceof HTMLImageElement ? [...(mapOf(image)?.querySelectorAll("area") ?? [])] : [];
}

/** The picture that an area lies on. */
export function pictureOf(area: Element): HTMLImageElement | undefined {
  const map = area instanceof HTMLAreaElement ? area.closest("map") : null;
  const images = map ? (area.getRootNode() as ParentNode).querySelectorAll<HTMLImageElement>("img[usemap]") : [];
  return [...images].find((image) => mapOf(image) === map && image.checkVisibility({ visibilityProperty: true }));
}

/** The box around an area's shape. */
export function shapeOf(area: HTMLAreaElement): DOMRect | undefined {
  const image = pictureOf(area);
  if (!image) return undefined;
  const frame = image.getBoundingClientRect();
  if (/^default$/i.test(area.shape)) return frame;
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  if (corners.length < 4) return undefined;
  const scale = frame.width / image.offsetWidth;
  const extent = (axis: number, start: number, end: number): [number, number] => {
    const along = corners.filter((_, i) => i % 2 === axis).map((value) => start + value * scale);
    const from = Math.max(start, Math.min(...along));
    return [from, Math.min(end, Math.max(...along)) - from];
  };
  const [[left, width], [top, height]] = [extent(0, frame.left, frame.right), extent(1, frame.top, frame.bottom)];
  return width > 0 && height > 0 ? new DOMRect(left, top, width, height) : undefined;
}

/** Places all over a box, as fractions of its size, for a shape that may fill little of it. */
export const ALL_OVER = Array.from(
  { length: GRID * GRID },
  (_, i) => [((i % GRID) + 0.5) / GRID, (Math.floor(i / GRID) + 0.5) / GRID] as const,
);
