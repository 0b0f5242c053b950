import Sortable from "sortablejs";
import { add, FRUITS, truth } from "./page.jsx";

const items = FRUITS.map((fruit) => `<li data-id="${fruit}" style="padding: 12px; cursor: grab">${fruit}</li>`);
const list = Sortable.create(add(`<ul>${items.join("")}</ul>`), {
  animation: 150,
  forceFallback: location.hash === "#pointer",
});
truth.order = () => list.toArray();
