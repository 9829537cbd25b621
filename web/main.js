// Ties the controls to the parts of the page. The build joins all scripts in this folder, in no set order.

class Page {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.view = new View(data, { event: data.events[0], weight: "period", threads: ALL_THREADS, slices: null });
    this.graph = new Graph(this.view);
    this.timeline = new Timeline(this.view, (change) => this.choose(change));
    this.table = new FunctionTable(this.view, (index) => this.mark(index));
    this.isInverted = false;
    /** @type {number | null} The function that was picked in the table. */
    this.marked = null;
    /** @type {Tree | null} */
    this.shownTree = null;

    byId("event").append(...data.events.map((event, index) => new Option(event.name, String(index))));
    this.listen();
    this.offerChoices();
    this.show();
  }

  listen() {
    /** @param {string} id @param {string} type @param {(value: string) => void} take */
    const on = (id, type, take) => byId(id).addEventListener(type, () => take(inputById(id).value));
    on("event", "change", (index) => this.chooseEvent(this.data.events[Number(index)]));
    on("thread", "change", (key) => this.choose({ threads: this.threadsWith(key, this.view.choice.event) }));
    on("weight", "change", (weight) => this.choose({ weight: /** @type {Weight} */ (weight) }));
    on("scale", "change", () => this.show());
    on("widths", "change", () => this.show());
    on("invert", "click", () => this.invert());
    on("reset", "click", () => this.reset());
    on("search", "input", () => this.mark(null));
    onKey(byId("search"), ({ key }) => key === "Enter" && this.goToNextMatch());
    onKey(document, ({ key, target }) => {
      if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) return false;
      if (key === "/") byId("search").focus();
      if (key === "i") this.invert();
      return key === "/" || key === "i";
    });
    addEventListener("resize", () => this.show());
    DARK_THEME.addEventListener("change", () => this.show());
  }

  /** @param {string} key @param {EventData} event */
  threadsWith(key, event) {
    return threadChoices(this.data, event).find((choice) => choice.key === key) ?? ALL_THREADS;
  }

  /** @param {EventData} event */
  chooseEvent(event) {
    const { threads, slices, event: last } = this.view.choice;
    const keepsSlices = event.slice_ns === last.slice_ns && event.cells.some((cell) => cell.slice !== null);
    this.choose({ event, threads: this.threadsWith(threads.key, event), slices: keepsSlices ? slices : null });
  }

  /** @param {Partial<Choice>} change */
  choose(change) {
    this.view = new View(this.data, { ...this.view.choice, ...change });
    if (change.event) this.offerChoices();
    this.show();
  }

  offerChoices() {
    const { event } = this.view.choice;
    byId("thread").replaceChildren(...threadChoices(this.data, event).map(({ label, key }) => new Option(label, key)));
    byId("weight").replaceChildren(
      new Option(weightName(event, "period"), "period"),
      new Option(weightName(event, "samples"), "samples"),
    );
  }

  invert() {
    this.isInverted = !this.isInverted;
    this.show();
  }

  reset() {
    inputById("search").value = "";
    this.marked = this.shownTree = null;
    this.choose({ threads: ALL_THREADS, slices: null });
  }

  /** @param {number | null} index */
  mark(index) {
    this.marked = index;
    if (index !== null) inputById("search").value = "";
    this.show();
  }

  goToNextMatch() {
    const { nodes } = outermostMatches(this.view);
    if (nodes.length > 0) this.graph.goTo(nodes[(nodes.indexOf(this.graph.current) + 1) % nodes.length]);
    return true;
  }

  /** Gives what to say of the result. */
  search() {
    const { view, data, marked } = this;
    const query = inputById("search").value;
    view.matches = marked === null ? null : data.functions.map((_, index) => index === marked);
    try {
      if (query) view.matches = functionsMatching(data, query);
    } catch {
      return "Not a regular expression";
    }
    return describeMatches(view);
  }

  show() {
    const { view } = this;
    view.isInverted = this.isInverted;
    view.comparesShares = inputById("scale").value === "shares";
    view.drawnSide = Number(inputById("widths").value);
    inputById("thread").value = view.choice.threads.key;
    inputById("weight").value = view.choice.weight;
    byId("invert").setAttribute("aria-pressed", String(view.isInverted));
    byId("summary").textContent = describeChoice(view);
    byId("graph-title").textContent = view.isInverted ? "Functions and their callers" : "Flame graph";
    byId("matches").textContent = this.search();
    showLegend(view);
    this.table.show(view, this.marked);
    this.timeline.show(view);
    showNotes(view);
    this.graph.show(view, this.shownTree);
    this.shownTree = view.tree;
  }
}

addEventListener("DOMContentLoaded", async () => {
  try {
    const data = await loadData();
    document.title = byId("title").textContent = data.sides
      .map((side) => side.name)
      .reverse()
      .join(" → ");
    document.body.classList.toggle("compares", data.sides.length > 1);
    byId("main").hidden = false;
    showFindings(data);
    if (data.events.length > 0) {
      new Page(data);
    } else {
      byId("main").replaceChildren(byId("findings"), element("p", {}, "There are no samples to show."));
    }
  } catch (error) {
    byId("failure").hidden = false;
    byId("failure").textContent = `This page is damaged, or the browser is too old for it: ${error}`;
  }
  document.body.classList.add("ready");
});
