import { OTPInput } from "input-otp";
import { unstable_OneTimePasswordField as Boxes } from "radix-ui";
import { render, useTruth } from "./page.jsx";

const PLACES = [0, 1, 2, 3, 4, 5];
const box = { width: 30, height: 30, border: "1px solid" };

render(() => {
  const [code, setCode] = useTruth("code", "");
  const [boxes, setBoxes] = useTruth("boxes", "");
  const draw = ({ slots }) =>
    PLACES.map((place) => (
      <div key={place} style={box}>
        {slots[place].char}
      </div>
    ));
  return (
    <>
      <style>{".slots { display: flex; width: 200px }"}</style>
      <OTPInput
        aria-label="Code"
        containerClassName="slots"
        maxLength={6}
        value={code}
        onChange={setCode}
        render={draw}
      />
      <Boxes.Root value={boxes} onValueChange={setBoxes}>
        {PLACES.map((place) => (
          <Boxes.Input key={place} style={box} />
        ))}
      </Boxes.Root>
    </>
  );
});
