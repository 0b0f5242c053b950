import Autocomplete from "@mui/material/Autocomplete";
import Button from "@mui/material/Button";
import Dialog from "@mui/material/Dialog";
import DialogTitle from "@mui/material/DialogTitle";
import FormControlLabel from "@mui/material/FormControlLabel";
import MenuItem from "@mui/material/MenuItem";
import Slider from "@mui/material/Slider";
import Switch from "@mui/material/Switch";
import TextField from "@mui/material/TextField";
import { useState } from "react";
import { FRUITS, render, useTruth } from "./page.jsx";

render(() => {
  const [name, setName] = useTruth("name", "");
  const [fruit, setFruit] = useTruth("fruit", "Grape");
  const [basket, setBasket] = useTruth("basket", ["Grape"]);
  const [tags, setTags] = useTruth("tags", ["Grape", "Lemon"]);
  const [search, setSearch] = useTruth("search", null);
  const [alerts, setAlerts] = useTruth("alerts", false);
  const [volume, setVolume] = useTruth("volume", 30);
  const [deleted, setDeleted] = useTruth("deleted", false);
  const [asking, setAsking] = useState(false);
  const items = FRUITS.map((item) => (
    <MenuItem key={item} value={item}>
      {item}
    </MenuItem>
  ));
  const field = (label) => (params) => <TextField {...params} label={label} />;
  const confirm = () => {
    setDeleted(true);
    setAsking(false);
  };
  return (
    <div style={{ display: "grid", gap: 12, width: 420 }}>
      <TextField label="Name" value={name} onChange={(e) => setName(e.target.value)} />
      <TextField select label="Fruit" value={fruit} onChange={(e) => setFruit(e.target.value)}>
        {items}
      </TextField>
      <TextField
        select
        label="Basket"
        slotProps={{ select: { multiple: true } }}
        value={basket}
        onChange={(e) => setBasket(e.target.value)}
      >
        {items}
      </TextField>
      <Autocomplete
        multiple
        options={FRUITS}
        value={tags}
        onChange={(_, v) => setTags(v)}
        renderInput={field("Tags")}
      />
      <Autocomplete options={FRUITS} value={search} onChange={(_, v) => setSearch(v)} renderInput={field("Search")} />
      <FormControlLabel label="Alerts" control={<Switch checked={alerts} onChange={(_, on) => setAlerts(on)} />} />
      <Slider aria-label="Volume" value={volume} step={10} onChange={(_, v) => setVolume(v)} />
      <Button disabled={deleted} onClick={() => setAsking(true)}>
        Delete
      </Button>
      <Dialog open={asking} onClose={() => setAsking(false)}>
        <DialogTitle>Delete the order?</DialogTitle>
        <Button onClick={confirm}>Yes</Button>
      </Dialog>
    </div>
  );
});
