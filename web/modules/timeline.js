// The timeline, on which threads and a span of time are chosen.

import { seconds, sliceCount, spellTime, startOf, timeFlag } from "./clock.js";
import { lastResult } from "./scene.js";
import { TrackPainter } from "./trackpainter.js";
import { tracksOf } from "./tracks.js";

const LEAST_DRAG = 3;

/** @param {HTMLElement} target @param {number} from @param {number} to Parts of the timeline's width. */
function place(target, from, to) {
  target.style.setProperty("--from", String(clamp(from, 0, 1)));
  target.style.setProperty("--to", String(clamp(to, 0, 1)));
}

export class Timeline {
  /** @param {View} view @param {import("./address.js").Change} change */
  constructor(view, change) {
    this.view = view;
    this.change = change;
    this.box = byId("timeline");
    /** @type {import("./tracks.js").Track[]} */
    this.tracks = [];
    this.built = lastResult();
    this.painted = lastResult();
    this.scrolled = lastResult();
    this.spanMark = element("b", { id: "span-mark" });
    /** @type {{x: number, gesture: string, hasMoved: boolean} | null} */
    this.drag = null;

    this.box.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !(event.target instanceof HTMLCanvasElement)) return;
      event.target.setPointerCapture(event.pointerId);
      this.drag = { x: event.clientX, gesture: `drag ${event.timeStamp}`, hasMoved: false };
    });
    this.box.addEventListener("pointermove", (event) => this.dragTo(event.clientX));
    this.box.addEventListener("pointerup", () => this.drag?.hasMoved === false && change({ time: "" }));
    this.box.addEventListener("lostpointercapture", () => (this.drag = null));
    onKey(this.box, (event) => this.takeKey(event));
    this.box.addEventListener("scroll", () => this.countLanesBelow());
    byId("more-lanes").addEventListener("click", () => this.box.scrollBy(0, this.box.clientHeight - this.pinnedHeight));
  }

  get pinnedHeight() {
    return [...this.box.querySelectorAll(".all")].reduce((sum, row) => sum + row.clientHeight, 0);
  }

  /** Many systems show no scrollbar, and the lanes in sight would pass for all. */
  countLanesBelow() {
    const { scrollHeight, scrollTop, clientHeight, firstElementChild } = this.box;
    const below = Math.round(ratio(scrollHeight - scrollTop - clientHeight, firstElementChild?.clientHeight ?? 0));
    byId("more-lanes").hidden = below <= 0;
    byId("more-lanes").textContent = `${counted(below, "more lane")} ▾`;
  }

  get count() {
    return sliceCount(this.view.data, this.view.choice.event);
  }

  /** Where the tracks are drawn. */
  get area() {
    return /** @type {Element} */ (this.box.querySelector("canvas")).getBoundingClientRect();
  }

  /** @param {number} x */
  dragTo(x) {
    const { drag } = this;
    if (!drag || !(drag.hasMoved ||= Math.abs(x - drag.x) >= LEAST_DRAG)) return;
    const { left, width } = this.area;
    const [from, to] = [Math.min(x, drag.x), Math.max(x, drag.x)].map((at) =>
      Math.floor(((at - left) / width) * this.count),
    );
    this.chooseSlices(from, to, drag.gesture);
  }

  /** @param {number} from @param {number} to */
  chooseSlices(from, to, gesture = "time keys") {
    const { event, slices } = this.view.choice;
    const first = clamp(from, 0, this.count - 1);
    const last = clamp(to, first, this.count - 1);
    if (first === slices?.first && last === slices.last) return;
    this.change(
      { time: spellTime(this.view.data.sides[0], first * event.slice_ns, (last + 1) * event.slice_ns) },
      gesture,
    );
  }

  /** @param {KeyboardEvent} event */
  takeKey({ key, shiftKey }) {
    const { slices, threads } = this.view.choice;
    const sign = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
    if (key === "Escape" && (slices || threads !== ALL_THREADS)) {
      this.change(slices ? { time: "" } : { threads: "" });
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      const keys = [...new Set([ALL_THREADS.key, ...this.tracks.map(({ choice }) => choice.key)])];
      this.change({ threads: keys[clamp(keys.indexOf(threads.key) + sign, 0, keys.length - 1)] }, "thread keys");
    } else if (key !== "ArrowLeft" && key !== "ArrowRight") {
      return false;
    } else if (!slices) {
      this.chooseSlices(0, Math.ceil(this.count / 10) - 1);
    } else if (shiftKey) {
      this.chooseSlices(slices.first, slices.last + sign);
    } else {
      const half = Math.ceil((slices.last - slices.first + 1) / 2);
      const step = clamp(sign * half, -slices.first, this.count - 1 - slices.last);
      this.chooseSlices(slices.first + step, slices.last + step);
    }
    return true;
  }

  /** @param {View} view @param {LongSpan | undefined} span The chosen one. */
  show(view, span) {
    this.view = view;
    const { data, choice } = view;
    const { event, weight, threads, slices } = choice;
    byId("timeline-card").hidden = event.cells.every((cell) => cell.slice === null);
    if (byId("timeline-card").hidden) return;
    this.built([event], () => {
      this.tracks = tracksOf(data, event);
      this.box.replaceChildren(...this.tracks.map((track) => this.rowOf(track)));
    });
    const rows = /** @type {HTMLElement[]} */ ([...this.box.children]);
    const { width } = this.area;
    this.painted([event, weight, width, devicePixelRatio, DARK_THEME.matches], () => this.paint(width));

    const isChosen = this.tracks.map(({ lanes }) => lanes.some((lane) => threads.includes(data.lanes[lane])));
    this.tracks.forEach((track, at) => {
      const process = track.foldedInto;
      const isOpen = process && threads !== ALL_THREADS && isChosen[this.tracks.indexOf(process)];
      rows[at].hidden = !!process && !isOpen && span?.lane !== track.lanes[0];
      rows[at].classList.toggle("faint", !isChosen[at]);
      rows[at].children[0].setAttribute(
        "aria-pressed",
        String(threads !== ALL_THREADS && track.choice.key === threads.key),
      );
    });
    this.showRange();
    if (slices) place(byId("selection"), slices.first / this.count, (slices.last + 1) / this.count);

    const spanRow = rows[this.tracks.findLastIndex(({ lanes }) => lanes.includes(span?.lane ?? -1))];
    this.spanMark.remove();
    if (span && span.begin !== null && spanRow) {
      const length = this.count * event.slice_ns;
      place(this.spanMark, span.begin / length, (span.begin + span.duration_ns) / length);
      spanRow.append(this.spanMark);
    }
    this.scrolled([event, threads.key, span], () => {
      const first = this.tracks.findIndex(({ lanes }) => lanes.every((lane) => threads.includes(data.lanes[lane])));
      const row = spanRow ?? rows[first];
      if (!row || row.classList.contains("all")) return void (this.box.scrollTop = 0);
      const least = row.offsetTop + row.offsetHeight - this.box.clientHeight;
      this.box.scrollTop = clamp(this.box.scrollTop, least, row.offsetTop - this.pinnedHeight);
    });
    this.countLanesBelow();
  }

  /** @param {import("./tracks.js").Track} track */
  rowOf({ name, remark, kind, choice }) {
    const button = element(
      "button",
      { tabindex: "-1", title: choice.label },
      element("bdi", {}, name),
      element("span", {}, remark),
    );
    button.addEventListener("click", ({ shiftKey }) => {
      const { data, choice: now } = this.view;
      const namesakes = shiftKey ? threadChoices(data, now.event).find(({ key }) => key === `name ${name}`) : undefined;
      const { key } = namesakes ?? choice;
      this.change({ threads: key === now.threads.key ? "" : key });
    });
    return element("div", { class: `track ${kind}` }, button, element("canvas", {}));
  }

  /** @param {number} width */
  paint(width) {
    const { data, choice } = this.view;
    const painter = new TrackPainter(this.view, width);
    this.box.querySelectorAll("canvas").forEach((canvas, at) => painter.paint(canvas, this.tracks[at]));
    const lost = data.sides.reduce((sum, side) => sum + side.lost, 0);
    const throttles = choice.event.sides.reduce((sum, side) => sum + side.throttles, 0);
    const keys = Object.entries({
      running: "running",
      runnable: "runnable",
      blocked: "blocked",
      lost: counted(lost, "lost record"),
      throttled: counted(throttles, "throttle"),
    }).filter(([colour]) => painter.used.has(colour));
    byId("timeline-legend").replaceChildren(
      ...keys.map(([colour, label]) => element("span", {}, element("i", { class: colour }), label)),
    );
    byId("timeline-card").style.setProperty("--track-width", `${width}px`);
    this.showAxis(width);
  }

  showRange() {
    const { data, choice, compares } = this.view;
    const { slices, event } = choice;
    byId("selection").hidden = !slices;
    if (!slices) return byId("range").replaceChildren("Drag to narrow the time");
    const [begin, end] = [slices.first * event.slice_ns, (slices.last + 1) * event.slice_ns];
    const flags = data.sides.map((side, at) => [
      compares ? ` · ${SIDE_NAMES[at]} ` : " · ",
      timeFlag(side, begin, end),
    ]);
    byId("range").replaceChildren(duration(end - begin), ...flags.reverse().flat());
  }

  /** On the recording's clock. Two recordings have two clocks, so a comparison counts from their starts. @param {number} width */
  showAxis(width) {
    const { data, choice, compares } = this.view;
    const side = compares ? { ...data.sides[0], start_ns: null } : data.sides[0];
    const length = this.count * choice.event.slice_ns;
    byId("axis").replaceChildren();
    for (let power = 1; width > 0; power *= 10) {
      for (const step of [power, 2 * power, 5 * power]) {
        const letters = seconds(side, length).split(".")[0].length + Math.max(0, 10 - Math.log10(power)) + 2;
        const room = 7 * letters + 8;
        if ((step / length) * width < room) continue;
        const first = (step - Number(startOf(side) % BigInt(step))) % step;
        for (let time = first; (1 - time / length) * width > room - 8; time += step) {
          const tick = element("span", {}, `${compares ? "+" : ""}${seconds(side, time)} s`);
          tick.style.left = `${(time / length) * width}px`;
          byId("axis").append(tick);
        }
        return;
      }
    }
  }
}
