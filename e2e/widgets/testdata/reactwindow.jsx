import { List } from "react-window";
import { render, truth } from "./page.jsx";

const count = location.hash === "#short" ? 5 : 2000;
truth.count = () => count;
// Without the ARIA attributes that the library offers, as many pages use it.
const Row = ({ index, style }) => <div style={style}>Message {index + 1}</div>;

render(() => <List rowComponent={Row} rowCount={count} rowHeight={30} rowProps={{}} style={{ height: 300 }} />);
