import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { add, truth } from "./page.jsx";

for (const name of ["Arrival", "Departure"]) {
  const picker = flatpickr(add(`<input aria-label="${name}">`), {
    defaultDate: "2026-03-10",
    allowInput: name === "Departure",
  });
  truth[name.toLowerCase()] = () => picker.formatDate(picker.selectedDates[0], "Y-m-d");
}
