// Holds the settings, and keeps the address and all parts of the page in step with them.

import { Address, INITIAL } from "./address.js";
import { Calls } from "./calls.js";
import { CallTree } from "./calltree.js";
import { Code } from "./code.js";
import { Controls } from "./controls.js";
import { FunctionTables } from "./functions.js";
import { naming, sceneMaker } from "./scene.js";
import { foldKeys } from "./shape.js";
import { Spans } from "./spans.js";
import { Timeline } from "./timeline.js";
import { addTooltip } from "./tooltip.js";

/** @typedef {import("./address.js").Settings} Settings */

export class Page {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.address = new Address(() => this.arrive());
    this.settings = this.address.read();
    this.sceneOf = sceneMaker(data);
    this.scene = this.sceneOf(this.settings);
    /** @type {Partial<Settings>} The zoom as the user left it, before a search or a choice moved it. */
    this.ownZoom = {};

    const change = this.change.bind(this);
    const choose = (/** @type {number} */ index) => this.chooseFunction(index);
    this.controls = new Controls(data, change);
    this.timeline = new Timeline(this.scene, change);
    this.graph = new Graph(this.scene, (node) => {
      this.ownZoom = {};
      change({ ...this.zoomTo(node), ...naming(data, functionAt(this.scene.tree, node)), span: "" });
    });
    this.tree = new CallTree((index) => change({ ...naming(data, index), span: "" }));
    this.functions = new FunctionTables(change, choose);
    this.calls = new Calls(choose);
    this.spans = new Spans(data, change);
    this.code = new Code(data, choose);
    addTooltip(this.graph);
    this.listen();
    this.arrive();
  }

  get tab() {
    return this.controls.tabOf(this.settings);
  }

  /** @returns {"zoom" | "invertedZoom"} Each direction keeps its own zoom. */
  get zoomKey() {
    return this.scene.isInverted ? "invertedZoom" : "zoom";
  }

  /** @param {number} node */
  zoomTo(node) {
    return { [this.zoomKey]: this.scene.shape.nameOf(node) };
  }

  listen() {
    byId("reset").addEventListener("click", () => {
      this.ownZoom = {};
      this.tree.reset();
      this.functions.reset();
      this.change(INITIAL);
      this.graph.goTo(0);
    });
    byId("close").addEventListener("click", () => {
      this.change({ span: "", ...naming(this.data, null) });
      this.focusTab();
    });
    byId("show-code").addEventListener("click", () => {
      this.change({ tab: "code" });
      this.focusTab();
    });
    byId("search").addEventListener("input", () => {
      this.change({ ...this.ownZoom, search: inputById("search").value }, "search");
      this.reveal(this.scene.matches, "search");
    });
    onKey(byId("search"), ({ key }) => key === "Enter" && this.goToNextMatch());
    onKey(document, ({ key, target }) =>
      key === "Escape" ? this.goBack() : target !== byId("search") && this.takeKey(key),
    );
    new ResizeObserver(() => this.tab === "" && this.graph.fit()).observe(byId("viewport"));
    addEventListener("resize", () => this.show());
    DARK_THEME.addEventListener("change", () => this.show());
  }

  /** @param {string} key */
  takeKey(key) {
    const tab = this.controls.tabs[Number(key) - 1];
    if (key === "/") {
      byId("search").focus();
      inputById("search").select();
    } else if (key === "i" || key === "r") {
      byId(key === "i" ? "inverted" : "recursion").click();
    } else if (tab) {
      tab.click();
      this.focusTab();
    } else {
      return false;
    }
    return true;
  }

  focusTab() {
    const first = byId("stage").querySelector('[role="tabpanel"]:not([hidden]) [tabindex="0"]');
    if (first instanceof HTMLElement) first.focus();
    if (document.activeElement !== first) this.controls.tabs.find((tab) => tab.value === this.tab)?.focus();
  }

  /** Undoes the narrowest setting that is in force. */
  goBack() {
    const { settings, zoomKey } = this;
    const isSearching = document.activeElement === byId("search");
    const wasInPanel = byId("panel").contains(document.activeElement);
    const hasMoved = zoomKey in this.ownZoom;
    const none = naming(this.data, null);
    /** @type {[unknown, Partial<Settings>][]} */
    const steps = [
      [isSearching, { search: "", ...this.ownZoom }],
      [settings.span, { span: "" }],
      [
        settings.function,
        { ...none, ...(hasMoved ? this.ownZoom : document.activeElement === this.graph.canvas && { [zoomKey]: "" }) },
      ],
      [settings.search, { search: "", ...this.ownZoom }],
      [settings[zoomKey], { [zoomKey]: "" }],
      [settings.time, { time: "" }],
      [settings.threads, { threads: "" }],
    ];
    this.ownZoom = {};
    this.change(steps.find(([isSet]) => isSet)?.[1] ?? {});
    if (this.tab === "") this.graph.goTo(this.graph.zoomed);
    if (isSearching || wasInPanel) this.focusTab();
    return true;
  }

  /** From a list. @param {number} index */
  chooseFunction(index) {
    const wasInPanel = byId("panel").contains(document.activeElement);
    this.change({ ...this.ownZoom, ...naming(this.data, index), span: "" });
    this.reveal(this.marked());
    if (wasInPanel && !document.activeElement?.closest("#function"))
      byId("function-name").focus({ preventScroll: true });
  }

  /** By function, what the view should bring into sight. */
  marked() {
    const { chosen, matches } = this.scene;
    return chosen === null ? matches : this.data.functions.map((_, index) => index === chosen);
  }

  /** The outermost frames of some functions, widest first. @param {boolean[] | null} matches */
  framesOf(matches) {
    const { data, tree, widths } = this.scene;
    return matches ? outermostMatches({ data, tree, widths, matches }).nodes : [];
  }

  /** Brings the widest frame of some functions into sight, within the zoom if it can. @param {boolean[] | null} matches */
  reveal(matches, gesture = "") {
    const nodes = this.framesOf(matches);
    if (nodes.length === 0) return;
    const isInZoom = (/** @type {number} */ node) => this.graph.pathTo(node).includes(this.graph.zoomed);
    const within =
      this.tab === "" ? (nodes.find(isInZoom) ?? nodes.find((node) => this.graph.isDrawn(node))) : undefined;
    this.goTo(within ?? nodes[0], gesture);
  }

  /** @param {number} node @param {string} gesture Empty to amend the last change. */
  goTo(node, gesture) {
    if (this.tab === "tree") this.tree.reveal(this.scene, node);
    if (this.tab !== "") return;
    const before = this.graph.zoomed;
    this.graph.goTo(node);
    if (this.graph.zoomed === before) return;
    this.ownZoom = { ...this.zoomTo(before), ...this.ownZoom };
    this.settings = { ...this.settings, ...this.zoomTo(this.graph.zoomed) };
    this.address.write(this.settings, gesture || this.address.gesture);
  }

  goToNextMatch() {
    const nodes = this.framesOf(this.scene.matches);
    const current = this.tab === "tree" ? Number(this.tree.rows.rows[this.tree.rows.at]?.key) : this.graph.current;
    if (this.tab !== "" && this.tab !== "tree") this.focusTab();
    else if (nodes.length > 0) this.goTo(nodes[(nodes.indexOf(current) + 1) % nodes.length], "search");
    return true;
  }

  /** The reader of a stale or cut link must not take the view for the sender's, so the page says what it ignores. */
  dropUnknownSettings() {
    const { data, settings } = this;
    const scene = (this.scene = this.sceneOf(settings));
    const { event, weight, threads, slices } = scene.choice;
    const folds = new Set(foldKeys(data));
    const isKnown = {
      tab: this.tab === settings.tab,
      event: event.name === settings.event,
      weight: weight === settings.weight,
      threads: threads !== ALL_THREADS,
      time: slices !== null,
      inverted: settings.inverted === "1",
      recursion: settings.recursion === "1",
      fold: settings.fold.split("\n").every((key) => folds.has(key)),
      [this.zoomKey]: scene.shape.nodeNamed(settings[this.zoomKey]) > 0,
      function: scene.chosen !== null,
      span: this.spans.all.some(({ key }) => key === settings.span),
    };
    const known = new Map(Object.entries(isKnown));
    const unknown = Object.entries(settings).filter(([key, value]) => value && known.get(key) === false);
    const list = unknown.map(([key, value]) => `${key} “${value}”`).join(", ");
    byId("ignored").textContent = list && `The link asks for what this page lacks, which is ignored: ${list}`;
    this.settings = { ...settings, ...Object.fromEntries(unknown.map(([key]) => [key, ""])) };
  }

  /** At the view that the address holds. */
  arrive() {
    this.ownZoom = {};
    this.settings = this.address.read();
    this.dropUnknownSettings();
    this.show();
    const nodes = this.framesOf(this.marked());
    const node = this.tab === "" ? nodes.find((any) => this.graph.isDrawn(any)) : nodes[0];
    if (node !== undefined && (this.tab !== "" || this.graph.zoomed === 0)) this.goTo(node, "");
  }

  /** @param {Partial<Settings>} change */
  change(change, gesture = `step ${performance.now()}`) {
    const last = this.settings;
    byId("ignored").textContent = "";
    const zoomed = functionAt(this.scene.tree, this.scene.shape.nodeNamed(last[this.zoomKey]));
    this.settings = { ...last, ...change };
    const differs = (/** @type {keyof Settings} */ key) => last[key] !== this.settings[key];
    this.scene = this.sceneOf(this.settings);
    if ((differs("fold") || differs("recursion")) && this.settings[this.zoomKey]) {
      // The zoomed frame's path has changed, so it goes by its function.
      const [widest = 0] = this.framesOf(this.data.functions.map((_, index) => index === zoomed));
      if (this.scene.shape.nodeNamed(this.settings[this.zoomKey]) === 0)
        Object.assign(this.settings, this.zoomTo(widest));
    }
    this.address.write(this.settings, gesture);
    this.show();
    if (differs("tab")) this.reveal(this.marked());
    // In a narrow window the panel is below the rest.
    const isListed = this.tab === "functions" || this.tab === "spans";
    if (isListed && ((differs("function") && change.function) || (differs("span") && change.span))) {
      byId("panel").scrollIntoView({ block: "nearest" });
    }
  }

  show() {
    const { settings, tab } = this;
    const scene = (this.scene = this.sceneOf(settings));
    const span = this.spans.all.find(({ key }) => key === settings.span);
    this.controls.show(scene, settings);
    byId("summary").textContent = describeChoice(scene);
    byId("matches").textContent = scene.isSearchValid ? describeMatches(scene) : "Not a regular expression";
    this.timeline.show(scene, span);
    showNotes(scene);

    byId("span").hidden = !span;
    byId("function").hidden = !!span || scene.chosen === null;
    byId("overview").hidden = !!span || scene.chosen !== null;
    byId("close").hidden = !byId("overview").hidden;
    if (span) this.spans.showChosen(span);
    else if (scene.chosen !== null) this.calls.show(scene, scene.chosen);
    else this.functions.showTop(scene);

    if (tab === "") {
      showLegend(scene);
      byId("empty").hidden = scene.widths[0] > 0;
      this.graph.show(scene, scene.shape.nodeNamed(settings[this.zoomKey]));
    }
    if (tab === "tree") this.tree.show(scene);
    if (tab === "functions") this.functions.showAll(scene, settings.sort);
    if (tab === "spans") this.spans.showList(scene, span);
    if (tab === "code") this.code.show(scene);
  }
}
