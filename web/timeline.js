// A lane for each thread, on which a span of time is chosen.

const LANE_HEIGHT = 22;
const LEAST_DRAG = 3;

class Timeline {
  /** @param {View} view @param {(change: Partial<Choice>) => void} choose */
  constructor(view, choose) {
    this.view = view;
    this.choose = choose;
    this.canvas = byId("timeline");
    /** @type {Lane[]} */
    this.lanes = [];
    /** @type {number | null} */
    this.dragStart = null;
    this.isDragging = false;

    this.canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.canvas.setPointerCapture(event.pointerId);
      this.dragStart = event.offsetX;
      this.isDragging = false;
    });
    this.canvas.addEventListener("pointermove", (event) => this.dragTo(event.offsetX));
    this.canvas.addEventListener(
      "pointerup",
      () => this.dragStart !== null && !this.isDragging && choose({ slices: null }),
    );
    this.canvas.addEventListener("lostpointercapture", () => (this.dragStart = null));
    onKey(this.canvas, (event) => this.takeKey(event));
  }

  get sliceCount() {
    const longest = Math.max(...this.view.data.sides.map((side) => side.duration_ns));
    return Math.floor(ratio(longest, this.view.choice.event.slice_ns)) + 1;
  }

  /** @param {number} x */
  dragTo(x) {
    if (this.dragStart === null) return;
    this.isDragging ||= Math.abs(x - this.dragStart) >= LEAST_DRAG;
    const sliceAt = (/** @type {number} */ at) => Math.floor((at / this.canvas.clientWidth) * this.sliceCount);
    if (this.isDragging) this.chooseSlices(sliceAt(Math.min(x, this.dragStart)), sliceAt(Math.max(x, this.dragStart)));
  }

  /** @param {number} from @param {number} to */
  chooseSlices(from, to) {
    const first = clamp(from, 0, this.sliceCount - 1);
    const last = clamp(to, first, this.sliceCount - 1);
    const known = this.view.choice.slices;
    if (first !== known?.first || last !== known.last) this.choose({ slices: { first, last } });
  }

  /** @param {KeyboardEvent} event */
  takeKey({ key, shiftKey }) {
    const { slices, threads, event } = this.view.choice;
    const sign = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
    if (key === "Escape") {
      this.choose({ slices: null });
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      const choices = threadChoices(this.view.data, event);
      this.choose({ threads: choices[choices.findIndex((choice) => choice.key === threads.key) + sign] ?? threads });
    } else if (key !== "ArrowLeft" && key !== "ArrowRight") {
      return false;
    } else if (!slices) {
      this.chooseSlices(0, Math.ceil(this.sliceCount / 10) - 1);
    } else if (shiftKey) {
      this.chooseSlices(slices.first, slices.last + sign);
    } else {
      const step = clamp(
        sign * Math.ceil((slices.last - slices.first + 1) / 2),
        -slices.first,
        this.sliceCount - 1 - slices.last,
      );
      this.chooseSlices(slices.first + step, slices.last + step);
    }
    return true;
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    const { event, slices } = view.choice;
    byId("timeline-card").hidden = event.cells.every((cell) => cell.slice === null);
    this.lanes = lanesOf(view.data, event);
    byId("lane-names").replaceChildren(...this.lanes.map((lane) => this.nameOf(lane)));
    byId("range").textContent = slices
      ? `${duration(slices.first * event.slice_ns)} to ${duration((slices.last + 1) * event.slice_ns)}`
      : "Drag to narrow the graph";
    this.showKey(
      "lost-key",
      view.data.sides.map((side) => side.lost),
      "lost record",
    );
    this.showKey(
      "throttled-key",
      event.sides.map((side) => side.throttles),
      "throttle",
    );
    this.draw();
    this.showAxis();
  }

  /** @param {Lane} lane */
  nameOf(lane) {
    const { data, choice, compares } = this.view;
    const own = choiceOfLane(data, lane);
    const isChosen = own.key === choice.threads.key;
    const button = element(
      "button",
      { tabindex: "-1", title: own.label, "aria-pressed": String(isChosen) },
      element("bdi", {}, laneName(lane)),
      element("span", {}, compares ? SIDE_NAMES[lane.side] : String(lane.tid ?? "")),
    );
    button.addEventListener("click", () => this.choose({ threads: isChosen ? ALL_THREADS : own }));
    return button;
  }

  /** @param {string} id @param {number[]} counts By side. @param {string} noun */
  showKey(id, counts, noun) {
    const sum = counts.reduce((a, b) => a + b);
    byId(id).hidden = sum === 0;
    byId(id).children[1].textContent = counted(sum, noun);
  }

  draw() {
    const { data, choice } = this.view;
    const { event, weight, slices } = choice;
    const height = this.lanes.length * LANE_HEIGHT;
    const context = sizedContext(this.canvas, height);
    const width = this.canvas.clientWidth;
    const sliceWidth = width / this.sliceCount;
    const edgeOf = (/** @type {number} */ slice) =>
      Math.round(slice * sliceWidth * devicePixelRatio) / devicePixelRatio;
    const tops = data.lanes.map((lane) => this.lanes.indexOf(lane) * LANE_HEIGHT);

    context.fillStyle = themeValue("page");
    this.lanes.forEach((_, row) => context.fillRect(0, row * LANE_HEIGHT + 1, width, LANE_HEIGHT - 2));

    const most = event.cells.reduce((known, cell) => (cell.slice === null ? known : Math.max(known, cell[weight])), 0);
    context.fillStyle = themeValue(event.is_off_cpu ? "waiting" : "activity");
    for (const cell of event.cells) {
      if (cell.slice === null || cell[weight] === 0) continue;
      const bar = Math.max(1, ((LANE_HEIGHT - 2) * cell[weight]) / most);
      const x = edgeOf(cell.slice);
      context.fillRect(x, tops[cell.lane] + LANE_HEIGHT - 1 - bar, edgeOf(cell.slice + 1) - x, bar);
    }

    const scale = ratio(sliceWidth, event.slice_ns);
    /** @param {Span[]} spans @param {number} top @param {number} stripe */
    const mark = (spans, top, stripe) => {
      for (const { begin, end } of spans) {
        const spanWidth = Math.max(2, (end - begin) * scale);
        const x = Math.min(begin * scale, width - spanWidth);
        context.globalAlpha = 0.2;
        context.fillRect(x, top + 1, spanWidth, LANE_HEIGHT - 2);
        context.globalAlpha = 1;
        context.fillRect(x, top + stripe, spanWidth, 3);
      }
    };
    const tidsWithLane = new Set(data.lanes.map((lane) => lane.tid));
    const [lost, throttled, card] = ["lost", "throttled", "card"].map(themeValue);
    this.lanes.forEach((lane, row) => {
      context.fillStyle = throttled;
      const isOwn = (/** @type {Span} */ { tid }) =>
        tid === undefined || tid === lane.tid || (lane.tid === undefined && !tidsWithLane.has(tid));
      mark(event.sides[lane.side].throttled_spans.filter(isOwn), row * LANE_HEIGHT, LANE_HEIGHT - 4);
      context.fillStyle = lost;
      mark(data.sides[lane.side].lost_spans, row * LANE_HEIGHT, 1);
    });

    context.fillStyle = card;
    context.globalAlpha = 0.68;
    this.lanes.forEach((lane, row) => {
      if (!choice.threads.includes(lane)) context.fillRect(0, row * LANE_HEIGHT, width, LANE_HEIGHT);
    });
    if (!slices) return;
    const [left, right] = [edgeOf(slices.first), edgeOf(slices.last + 1)];
    context.fillRect(0, 0, left, height);
    context.fillRect(right, 0, width - right, height);
    context.globalAlpha = 1;
    context.strokeStyle = themeValue("text");
    context.strokeRect(left + 0.5, 0.5, right - left - 1, height - 1);
  }

  showAxis() {
    const width = this.canvas.clientWidth;
    const length = this.sliceCount * this.view.choice.event.slice_ns;
    const least = ratio(length * 60, width);
    const step = [1, 2, 5, 10]
      .map((factor) => factor * 10 ** Math.floor(Math.log10(least)))
      .find((size) => size >= least);
    byId("axis").replaceChildren();
    for (let time = 0; step && ((length - time) / length) * width > 45; time += step) {
      const tick = element("span", {}, time > 0 ? duration(time) : "0");
      tick.style.left = `${(time / length) * width}px`;
      byId("axis").append(tick);
    }
  }
}
