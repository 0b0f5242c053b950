import {
  AutoComplete,
  Button,
  DatePicker,
  Dropdown,
  Form,
  InputNumber,
  Modal,
  Select,
  Statistic,
  Table,
  Typography,
} from "antd";
import { useState } from "react";
import { FRUITS, render, suggest, useTruth } from "./page.jsx";

const options = (values) => values.map((value) => ({ value }));
const numbered = (count) => Array.from({ length: count }, (_, i) => ({ key: i, item: `Item ${i + 1}` }));
const columns = [{ title: "Item", dataIndex: "item", width: 200 }];

function Fields() {
  const [fruit, setFruit] = useTruth("fruit", "Grape");
  const [basket, setBasket] = useTruth("basket", ["Grape", "Lemon"]);
  const [room, setRoom] = useTruth("room", null);
  const [depot, setDepot] = useTruth("depot", null);
  const [search, setSearch] = useTruth("search", "");
  const [count, setCount] = useTruth("count", 1);
  const [day, setDay] = useTruth("day", "");
  const [command, setCommand] = useTruth("command", "");
  const [deleted, setDeleted] = useTruth("deleted", false);
  const [asking, setAsking] = useState(false);
  const [found, setFound] = useState([]);
  const rooms = options(Array.from({ length: 300 }, (_, i) => `Room ${i + 1}`));
  const depots = options(Array.from({ length: 60 }, (_, i) => `Depot ${i + 1}`));
  const menu = {
    items: ["Rename", "Archive"].map((key) => ({ key, label: key })),
    onClick: ({ key }) => setCommand(key),
  };
  const change = (text) => {
    setSearch(text);
    suggest(text).then(setFound);
  };
  return (
    <Form style={{ width: 420 }}>
      <Form.Item label="Fruit" htmlFor="fruit">
        <Select id="fruit" options={options(FRUITS)} value={fruit} onChange={setFruit} />
      </Form.Item>
      <Form.Item label="Basket" htmlFor="basket">
        <Select id="basket" mode="multiple" options={options(FRUITS)} value={basket} onChange={setBasket} />
      </Form.Item>
      <Form.Item label="Room" htmlFor="room">
        <Select id="room" showSearch placeholder="Choose a room" options={rooms} value={room} onChange={setRoom} />
      </Form.Item>
      <Form.Item label="Depot" htmlFor="depot">
        <Select id="depot" options={depots} value={depot} onChange={setDepot} />
      </Form.Item>
      <Form.Item label="Search" htmlFor="search">
        <AutoComplete id="search" options={options(found)} value={search} onChange={change} />
      </Form.Item>
      <Form.Item label="Count" htmlFor="count">
        <InputNumber id="count" max={10} value={count} onChange={setCount} />
      </Form.Item>
      <Form.Item label="Day" htmlFor="day">
        <DatePicker id="day" status={day ? "" : "warning"} onChange={(_, text) => setDay(text)} />
      </Form.Item>
      <Dropdown menu={menu}>
        <Button>Actions {command}</Button>
      </Dropdown>
      <Button disabled={deleted} onClick={() => setAsking(true)}>
        Delete
      </Button>
      <Modal title="Delete the order?" open={asking && !deleted} onOk={() => setDeleted(true)} />
      <Statistic title="Balance" value={-1234.5} precision={2} />
      <Typography.Text delete>$80</Typography.Text> $70
    </Form>
  );
}

function Paged() {
  const [page, setPage] = useTruth("page", 1);
  const [loading, setLoading] = useState(false);
  const turn = ({ current }) => {
    setLoading(true);
    setTimeout(() => {
      setPage(current);
      setLoading(false);
    }, 700);
  };
  return (
    <Table
      columns={columns}
      dataSource={numbered(25)}
      loading={loading}
      pagination={{ current: page }}
      onChange={turn}
    />
  );
}

function Virtual() {
  const [rows] = useTruth("rows", numbered(5000));
  return <Table virtual columns={columns} dataSource={rows} pagination={false} scroll={{ x: 200, y: 300 }} />;
}

render({ "#paged": Paged, "#virtual": Virtual }[location.hash] ?? Fields);
