import MuiSlider from "@mui/material/Slider";
import { Slider as AntSlider } from "antd";
import noUiSlider from "nouislider";
import "nouislider/dist/nouislider.css";
import { Slider as Radix } from "radix-ui";
import { Label, Slider, SliderThumb, SliderTrack } from "react-aria-components";
import { add, render, truth, useTruth } from "./page.jsx";

const track = { position: "relative", display: "flex", height: 20, margin: "20px 0", background: "#ccc" };
const thumb = { display: "block", width: 20, height: 20, background: "blue" };

render(() => {
  const [mui, setMui] = useTruth("mui", 30);
  const [ant, setAnt] = useTruth("ant", [20, 50]);
  const [radix, setRadix] = useTruth("radix", 0.5);
  const [aria, setAria] = useTruth("aria", 10);
  return (
    <div style={{ width: 400, margin: 40 }}>
      <MuiSlider aria-label="MUI" value={mui} step={10} onChange={(_, value) => setMui(value)} />
      <AntSlider range ariaLabelForHandle={["Least", "Most"]} value={ant} onChange={setAnt} />
      <Radix.Root style={track} max={1} step={0.05} value={[radix]} onValueChange={([value]) => setRadix(value)}>
        <Radix.Thumb aria-label="Radix" style={thumb} />
      </Radix.Root>
      <Slider value={aria} onChange={setAria}>
        <Label>Aria</Label>
        <SliderTrack style={track}>
          <SliderThumb style={{ ...thumb, top: 10 }} />
        </SliderTrack>
      </Slider>
    </div>
  );
});

const price = noUiSlider.create(add('<div style="width: 400px; margin: 40px"></div>'), {
  start: 100,
  step: 1,
  range: { min: 0, max: 5000 },
  handleAttributes: [{ "aria-label": "Price" }],
});
truth.price = () => Number(price.get());
