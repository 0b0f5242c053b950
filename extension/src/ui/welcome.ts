// Says what a dedicated profile is for.

import { follow, part, say } from "./page";

part("#open").onclick = () => chrome.runtime.openOptionsPage();
follow((state) => say("#label", document, state.label));
