import { Checkbox, Dialog, DropdownMenu, NavigationMenu, Select, Tabs } from "radix-ui";
import { FRUITS, render, useTruth } from "./page.jsx";

const panel = { background: "white", border: "1px solid", padding: 8 };

render(() => {
  const [fruit, setFruit] = useTruth("fruit", "Grape");
  const [agreed, setAgreed] = useTruth("agreed", false);
  const [command, setCommand] = useTruth("command", "");
  const [tab, setTab] = useTruth("tab", "Open");
  const [title, setTitle] = useTruth("title", "Draft");
  return (
    <div style={{ display: "grid", gap: 12, width: 300 }}>
      <NavigationMenu.Root>
        <NavigationMenu.List>
          <NavigationMenu.Item>
            <NavigationMenu.Trigger>Products</NavigationMenu.Trigger>
            <NavigationMenu.Content style={panel}>
              <NavigationMenu.Link href="#kettles" onSelect={() => setCommand("Kettles")}>
                Kettles
              </NavigationMenu.Link>
            </NavigationMenu.Content>
          </NavigationMenu.Item>
        </NavigationMenu.List>
      </NavigationMenu.Root>
      <Select.Root value={fruit} onValueChange={setFruit}>
        <Select.Trigger aria-label="Fruit">
          <Select.Value />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content style={panel}>
            <Select.Viewport>
              {FRUITS.map((item) => (
                <Select.Item key={item} value={item}>
                  <Select.ItemText>{item}</Select.ItemText>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
      <Checkbox.Root aria-label="Agree" style={{ height: 24 }} checked={agreed} onCheckedChange={setAgreed} />
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>File</DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content style={panel}>
            <DropdownMenu.Sub>
              <DropdownMenu.SubTrigger>Export</DropdownMenu.SubTrigger>
              <DropdownMenu.SubContent style={panel}>
                <DropdownMenu.Item onSelect={() => setCommand("PDF")}>PDF</DropdownMenu.Item>
              </DropdownMenu.SubContent>
            </DropdownMenu.Sub>
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      <Tabs.Root value={tab} onValueChange={setTab}>
        <Tabs.List>
          <Tabs.Trigger value="Open">Open</Tabs.Trigger>
          <Tabs.Trigger value="Closed">Closed</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value={tab}>{tab} orders</Tabs.Content>
      </Tabs.Root>
      <Dialog.Root>
        <Dialog.Trigger>Rename</Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay style={{ position: "fixed", inset: 0, background: "#0008" }} />
          <Dialog.Content style={{ ...panel, position: "fixed", top: "40%", left: "40%" }}>
            <Dialog.Title>Rename the order</Dialog.Title>
            <input aria-label="Title" value={title} onChange={(e) => setTitle(e.target.value)} />
            <Dialog.Close>Done</Dialog.Close>
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
      <p>
        {agreed && "Agreed"} {command}
      </p>
    </div>
  );
});
