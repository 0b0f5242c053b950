import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { add, truth } from "./page.jsx";

ModuleRegistry.registerModules([AllCommunityModule]);
const extra = location.hash === "#wide" ? 60 : 0;
const count = { "#small": 3, "#wide": 3, "#paged": 25 }[location.hash] ?? 10000;
const grid = createGrid(add('<div style="height: 560px"></div>'), {
  columnDefs: [
    { field: "id", pinned: location.hash === "#small" },
    { field: "name", editable: true },
    ...Array.from({ length: extra }, (_, i) => ({ headerName: `Week ${i + 1}`, valueGetter: () => i })),
  ],
  rowData: Array.from({ length: count }, (_, i) => ({ id: i + 1, name: `Part ${i + 1}` })),
  pagination: location.hash === "#paged",
  paginationPageSize: 10,
  paginationPageSizeSelector: false,
});
truth.first = () => grid.getDisplayedRowAtIndex(0).data;
