// Starts the page.

import { Page } from "./page.js";

/** A count of context switches says little, so the time that is made of them comes first. @param {EventData[]} events */
function putTimeFirst(events) {
  const time = events.find((event) => event.is_wall_clock) ?? events.find((event) => event.is_off_cpu);
  if (time && /^(sched:|context-switches|cs\b)/.test(events[0].name))
    events.unshift(...events.splice(events.indexOf(time), 1));
}

addEventListener("DOMContentLoaded", async () => {
  try {
    const data = await loadData();
    putTimeFirst(data.events);
    const names = data.sides.map((side) => side.name);
    document.title = byId("title").textContent = names.reverse().join(" → ");
    document.body.classList.toggle("compares", data.sides.length > 1);
    showFindings(data);
    if (data.events.length === 0) {
      byId("main").replaceChildren(byId("header"), byId("findings"), element("p", {}, "There are no samples to show."));
      byId("main").className = "bare";
    }
    byId("main").hidden = false;
    if (data.events.length > 0) new Page(data);
  } catch (error) {
    byId("failure").hidden = false;
    byId("failure").textContent = `This page is damaged, or the browser is too old for it: ${error}`;
  }
  document.body.classList.add("ready");
});
