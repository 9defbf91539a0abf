// The tabs over the results.

import { $, rove } from "./dom.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

/** Takes what to do once another tab is shown. */
export function startTabs(changed) {
  for (const tab of tabs) {
    tab.onclick = tab.onfocus = () => {
      if (tab.ariaSelected === "true") return;
      select(tab);
      changed();
    };
  }
  rove(tabs[0].parentElement, "ArrowLeft", "ArrowRight");
  select(tabs[0]);
}

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}
