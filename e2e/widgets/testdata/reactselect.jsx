import Select from "react-select";
import AsyncSelect from "react-select/async";
import { FRUITS, render, suggest, useTruth } from "./page.jsx";

const option = (value) => ({ value, label: value });

render(() => {
  const [fruit, setFruit] = useTruth("fruit", "Grape");
  const [basket, setBasket] = useTruth("basket", ["Grape", "Lemon"]);
  const [search, setSearch] = useTruth("search", null);
  const [plain, setPlain] = useTruth("plain", "Pear");
  const options = FRUITS.map(option);
  const load = async (text) => (await suggest(text)).map(option);
  return (
    <div style={{ width: 420 }}>
      <label htmlFor="fruit">Fruit</label>
      <Select inputId="fruit" options={options} value={option(fruit)} onChange={({ value }) => setFruit(value)} />
      <Select
        aria-label="Basket"
        isMulti
        options={options}
        value={basket.map(option)}
        onChange={(all) => setBasket(all.map(({ value }) => value))}
      />
      <AsyncSelect
        aria-label="Search"
        loadOptions={load}
        value={search && option(search)}
        onChange={({ value }) => setSearch(value)}
      />
      <Select
        aria-label="Plain"
        isSearchable={false}
        options={options}
        value={option(plain)}
        onChange={({ value }) => setPlain(value)}
      />
    </div>
  );
});
