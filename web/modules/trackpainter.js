// Draws a track: its samples, its threads' states, and the marks of loss and throttling.

import { sliceCount } from "./clock.js";

/** @typedef {import("./tracks.js").Track} Track */

const HEIGHT = 20;
const STATE_STRIP = 5;
const MARK_STRIP = 3;
const STATES = /** @type {const} */ (["running", "runnable", "blocked"]);

export class TrackPainter {
  /** @param {View} view @param {number} width */
  constructor({ data, choice: { event, weight } }, width) {
    this.data = data;
    this.event = event;
    this.width = width;
    this.count = sliceCount(data, event);
    this.colours = Object.fromEntries(
      [...STATES, "activity", "waiting", "lost", "throttled"].map((name) => [name, themeValue(name)]),
    );
    this.weights = data.lanes.map(() => new Float64Array(this.count));
    for (const cell of event.cells) if (cell.slice !== null) this.weights[cell.lane][cell.slice] += cell[weight];
    /** The scale that all threads share. */
    this.most = Math.max(...this.weights.map((row, lane) => (data.lanes[lane].threads > 1 ? 0 : Math.max(...row))));
    /** @type {Set<string>} The colours that were used, and so need a key. */
    this.used = new Set();
  }

  /** @param {HTMLCanvasElement} canvas @param {Track} track */
  paint(canvas, track) {
    const { data, event } = this;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(HEIGHT * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    const lanes = track.lanes.map((lane) => data.lanes[lane]);
    const hasStates = lanes.some((lane) => lane.states);
    const statesHeight = !hasStates ? 0 : event.is_off_cpu || event.is_wall_clock ? HEIGHT : STATE_STRIP;
    if (statesHeight > 0) this.paintStates(context, track, statesHeight);
    if (statesHeight < HEIGHT) this.paintWeights(context, track, HEIGHT - statesHeight - Number(hasStates));

    const hasLane = (/** @type {number} */ tid) => data.lanes.some((lane) => lane.tid === tid);
    const isOwn = (/** @type {Span} */ { tid }) =>
      tid === undefined || lanes.some((lane) => (lane.tid === undefined ? !hasLane(tid) : lane.tid === tid));
    this.mark(context, "throttled", event.sides[track.side].throttled_spans.filter(isOwn), HEIGHT - MARK_STRIP);
    this.mark(context, "lost", data.sides[track.side].lost_spans, 0);
  }

  /** @param {CanvasRenderingContext2D} context @param {string} colour @param {number} from @param {number} to In slices. @param {number} bottom @param {number} height */
  bar(context, colour, from, to, bottom, height) {
    const edge = (/** @type {number} */ slice) =>
      Math.round((slice / this.count) * context.canvas.width) / devicePixelRatio;
    context.fillStyle = this.colours[colour];
    context.fillRect(edge(from), bottom - height, edge(to) - edge(from), height);
    this.used.add(colour);
  }

  /** @param {CanvasRenderingContext2D} context @param {Track} track @param {number} height */
  paintWeights(context, { lanes, kind }, height) {
    const sums = this.weights[0].map((_, slice) => lanes.reduce((sum, lane) => sum + this.weights[lane][slice], 0));
    const most = Math.max(kind === "all" ? 0 : this.most, ...sums);
    const colour = this.event.is_off_cpu ? "waiting" : "activity";
    sums.forEach((sum, slice) => {
      if (sum > 0) this.bar(context, colour, slice, slice + 1, height, Math.max(1, (height * sum) / most));
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {Track} track @param {number} height */
  paintStates(context, { lanes, side }, height) {
    const all = lanes.flatMap((lane) => this.data.lanes[lane].states ?? []);
    const slices = Array.from({ length: Math.max(...all.map(({ running }) => running.length)) }, (_, slice) =>
      STATES.map((state) => all.reduce((sum, states) => sum + (states[state][slice] ?? 0), 0)),
    );
    const most = Math.max(1000, ...slices.map(([running, runnable, blocked]) => running + runnable + blocked));
    const step = this.data.sides[side].slice_ns / this.event.slice_ns;
    slices.forEach((parts, slice) => {
      let bottom = HEIGHT;
      parts.forEach((part, state) => {
        if (part === 0) return;
        const size = Math.max(1, (height * part) / most);
        this.bar(
          context,
          STATES[state],
          slice * step,
          (slice + 1) * step,
          bottom,
          Math.min(size, bottom - HEIGHT + height),
        );
        bottom = Math.max(bottom - size, HEIGHT - height);
      });
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {string} colour @param {Span[]} spans @param {number} top */
  mark(context, colour, spans, top) {
    const scale = ratio(this.width, this.count * this.event.slice_ns);
    context.fillStyle = this.colours[colour];
    for (const { begin, end } of spans) {
      const width = Math.max(2, (end - begin) * scale);
      const x = Math.min(begin * scale, this.width - width);
      context.globalAlpha = 0.2;
      context.fillRect(x, 0, width, HEIGHT);
      context.globalAlpha = 1;
      context.fillRect(x, top, width, MARK_STRIP);
      this.used.add(colour);
    }
  }
}
