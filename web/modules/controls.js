// The lists, buttons and tabs: they show the settings, and change them.

import { lastResult } from "./scene.js";
import { KERNEL, foldKeys } from "./shape.js";

/** @typedef {import("./address.js").Settings} Settings */

export class Controls {
  /** @param {Data} data @param {import("./address.js").Change} change */
  constructor(data, change) {
    this.data = data;
    this.offered = lastResult();
    this.tabs = [...byId("tabs").querySelectorAll("button")].filter((tab) => {
      if (tab.value === "spans" && !data.sides.some((side) => side.longest?.length)) tab.hidden = true;
      return !tab.hidden;
    });
    byId("event").append(...data.events.map(({ name }, at) => new Option(name, at > 0 ? name : "")));

    for (const id of ["event", "threads", "weight", "scale", "widths"]) {
      byId(id).addEventListener("change", () => change({ [id]: inputById(id).value }));
    }
    for (const id of ["inverted", "recursion"]) {
      byId(id).addEventListener("click", () =>
        change({ [id]: byId(id).getAttribute("aria-pressed") === "true" ? "" : "1" }),
      );
    }
    for (const tab of this.tabs) tab.addEventListener("click", () => change({ tab: tab.value }));
    onKey(byId("tabs"), ({ key, target }) => {
      const step = { ArrowLeft: this.tabs.length - 1, ArrowRight: 1 }[key];
      if (!step) return false;
      const next = this.tabs[(this.tabs.findIndex((tab) => tab === target) + step) % this.tabs.length];
      next.click();
      next.focus();
      return true;
    });

    const menu = /** @type {HTMLDetailsElement} */ (byId("fold"));
    menu.addEventListener("change", () => {
      change({
        fold: this.foldBoxes()
          .flatMap((box) => (box.checked ? box.value : []))
          .join("\n"),
      });
    });
    addEventListener("pointerdown", ({ target }) => (menu.open &&= menu.contains(/** @type {Node} */ (target))));
    onKey(menu, ({ key }) => {
      if (key !== "Escape" || !menu.open) return false;
      menu.open = false;
      byId("fold-title").focus();
      return true;
    });
  }

  foldBoxes() {
    return [...byId("fold").querySelectorAll("input")];
  }

  /** @param {Settings} settings */
  tabOf(settings) {
    return (this.tabs.find((tab) => tab.value === settings.tab) ?? this.tabs[0]).value;
  }

  /** @param {EventData} event */
  offer(event) {
    const { data } = this;
    byId("threads").replaceChildren(...threadChoices(data, event).map(({ label, key }) => new Option(label, key)));
    byId("weight").replaceChildren(
      new Option(weightName(event, "period"), ""),
      new Option(weightName(event, "samples"), "samples"),
    );
  }

  /** The kernel first, then by name. */
  offerFolds() {
    const keys = [...new Set(foldKeys(this.data))].filter(Boolean);
    keys.sort((a, b) => Number(b === KERNEL) - Number(a === KERNEL) || fileName(a).localeCompare(fileName(b)));
    for (const value of keys) {
      const box = element("input", { type: "checkbox", value });
      byId("fold-list").append(
        element("label", { title: value }, box, value === KERNEL ? "The kernel" : fileName(value)),
      );
    }
  }

  /** @param {View} view @param {Settings} settings */
  show(view, settings) {
    const { event, threads, weight } = view.choice;
    this.offered([event], () => this.offer(event));
    if (this.foldBoxes().length === 0) this.offerFolds();
    inputById("event").value = event === this.data.events[0] ? "" : event.name;
    inputById("threads").value = threads.key;
    inputById("weight").value = weight === "samples" ? weight : "";
    inputById("scale").value = view.comparesShares ? "shares" : "";
    inputById("widths").value = view.drawnSide === 1 ? "before" : "";
    if (inputById("search").value !== settings.search) inputById("search").value = settings.search;
    byId("inverted").setAttribute("aria-pressed", String(view.isInverted));
    byId("recursion").setAttribute("aria-pressed", String(settings.recursion !== ""));

    const folded = this.foldBoxes().filter((box) => (box.checked = settings.fold.split("\n").includes(box.value)));
    byId("fold-title").textContent = folded.length > 0 ? `Folded: ${folded.length}` : "Fold away";
    byId("fold-title").classList.toggle("on", folded.length > 0);

    const current = this.tabOf(settings);
    byId("shaping").hidden = current !== "" && current !== "tree";
    for (const tab of this.tabs) {
      tab.setAttribute("aria-selected", String(tab.value === current));
      tab.tabIndex = tab.value === current ? 0 : -1;
      byId(tab.getAttribute("aria-controls") ?? "").hidden = tab.value !== current;
    }
  }
}
