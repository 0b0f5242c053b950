import IMask from "imask";
import { NumericFormat } from "react-number-format";
import { add, render, truth, useTruth } from "./page.jsx";

const phone = IMask(add('<input aria-label="Phone">'), { mask: "+1 (000) 000-0000" });
const day = IMask(add('<input aria-label="Day">'), { mask: "00/00/0000" });
truth.phone = () => phone.unmaskedValue;
truth.day = () => day.value;

render(() => {
  const [amount, setAmount] = useTruth("amount", null);
  return (
    <NumericFormat
      aria-label="Amount"
      prefix="$"
      thousandSeparator
      value={amount}
      onValueChange={({ floatValue }) => setAmount(floatValue)}
    />
  );
});
