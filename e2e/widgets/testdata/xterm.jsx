import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { add, truth } from "./page.jsx";

const terminal = new Terminal({ rows: 10 });
terminal.open(add());
if (location.hash === "#long") for (let i = 1; i <= 200; i++) terminal.writeln(`line ${i}`);
terminal.write("$ ");
let received = "";
terminal.onData((data) => {
  received += data;
  terminal.write(data.replace("\r", "\r\ndone\r\n$ "));
});
truth.received = () => received;
