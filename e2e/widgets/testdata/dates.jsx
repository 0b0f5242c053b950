import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import { DateField, DateInput, DateSegment, Label } from "react-aria-components";
import { render, useTruth } from "./page.jsx";

render(() => {
  const [, setMui] = useTruth("mui", "");
  const [, setAria] = useTruth("aria", "");
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <DateField granularity="minute" onChange={(date) => setAria(String(date))}>
        <Label>Departure</Label>
        <DateInput style={{ marginBottom: 30 }}>{(segment) => <DateSegment segment={segment} />}</DateInput>
      </DateField>
      <DatePicker label="Arrival" onChange={(date) => setMui(date?.format("YYYY-MM-DD"))} />
    </LocalizationProvider>
  );
});
