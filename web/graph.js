// Draws the flame graph, and moves about in it.

const ROW_HEIGHT = 19;
const NARROWEST_FRAME = 0.5;
const LEAST_ROWS = 6;

/** @typedef {{node: number, depth: number, x: number, width: number}} Box */

class Graph {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.canvas = byId("graph");
    this.viewport = byId("viewport");
    this.zoomed = 0;
    /** The node that the pointer or the keys are on. */
    this.current = 0;
    /** @type {Box[]} */
    this.boxes = [];
    this.height = 0;

    this.viewport.addEventListener("scroll", () => this.draw());
    this.canvas.addEventListener("pointermove", (event) => this.select(this.nodeAt(event) ?? this.current));
    this.canvas.addEventListener("click", (event) => this.zoom(this.nodeAt(event) ?? this.zoomed));
    onKey(this.canvas, (event) => this.takeKey(event.key));
  }

  /** @param {View} view @param {Tree | null} lastTree The zoom is kept while the tree is the same. */
  show(view, lastTree) {
    this.view = view;
    if (view.tree !== lastTree) this.zoomed = this.current = 0;
    while (this.zoomed > 0 && view.widths[this.zoomed] === 0) this.zoomed = view.tree.parents[this.zoomed];
    if (view.widths[this.current] === 0) this.current = this.zoomed;
    this.layOut();
    if (view.tree !== lastTree) this.reveal(0);
    this.draw();
  }

  /** @param {number} node */
  zoom(node) {
    this.zoomed = this.current = node;
    this.layOut();
    this.reveal(node);
    this.draw();
  }

  /** @param {number} node */
  select(node) {
    if (node === this.current) return;
    this.current = node;
    this.draw();
  }

  /** From the root. @param {number} node */
  pathTo(node) {
    const path = [node];
    while (node > 0) path.push((node = this.view.tree.parents[node]));
    return path.reverse();
  }

  /** @param {number} node */
  childrenAt(node) {
    const { data, tree, widths } = this.view;
    return childrenOf(data, tree)[node].filter((child) => widths[child] > 0);
  }

  layOut() {
    const { widths, isInverted } = this.view;
    const width = this.canvas.clientWidth;
    const scale = ratio(width, widths[this.zoomed]);
    this.boxes = this.pathTo(this.zoomed).map((node, depth) => ({ node, depth, x: 0, width }));
    for (let i = this.boxes.length - 1; i < this.boxes.length; i++) {
      let { x, depth, node: parent } = this.boxes[i];
      for (const node of this.childrenAt(parent)) {
        const box = { node, depth: depth + 1, x, width: widths[node] * scale };
        if (box.width >= NARROWEST_FRAME) this.boxes.push(box);
        x += box.width;
      }
    }
    // The root's edge stays where it is. A graph never gets lower, so that the page does not jump under the pointer.
    const hiddenBelow = this.height - this.viewport.scrollTop - this.viewport.clientHeight;
    const rows = Math.max(LEAST_ROWS, this.boxes[this.boxes.length - 1].depth + 1);
    this.height = Math.max(rows * ROW_HEIGHT, this.viewport.clientHeight * Number(this.height > 0));
    byId("extent").style.height = `${this.height}px`;
    this.canvas.style.height = `${this.viewport.clientHeight}px`;
    if (!isInverted) this.viewport.scrollTop = this.height - this.viewport.clientHeight - hiddenBelow;
  }

  /** Within the whole graph, of which the canvas shows a part. @param {number} depth */
  topOf(depth) {
    return this.view.isInverted ? depth * ROW_HEIGHT : this.height - (depth + 1) * ROW_HEIGHT;
  }

  /** @param {number} node */
  reveal(node) {
    const top = this.topOf(this.pathTo(node).length - 1);
    const { scrollTop, clientHeight } = this.viewport;
    this.viewport.scrollTop = clamp(scrollTop, top + 2 * ROW_HEIGHT - clientHeight, top - ROW_HEIGHT);
  }

  /** @param {MouseEvent} event */
  nodeAt({ offsetX, offsetY }) {
    const y = offsetY + this.viewport.scrollTop;
    const depth = Math.floor((this.view.isInverted ? y : this.height - y) / ROW_HEIGHT);
    return this.boxes.find((box) => box.depth === depth && offsetX >= box.x && offsetX < box.x + box.width)?.node;
  }

  draw() {
    const { view } = this;
    const { scrollTop, clientHeight } = this.viewport;
    const context = sizedContext(this.canvas, clientHeight);
    context.font = `11.5px ${themeValue("mono")}`;
    context.textBaseline = "middle";
    const ink = (context.strokeStyle = themeValue("text"));
    const letterWidth = context.measureText("m").width;
    const hatch = hatching(context);
    const zoomedDepth = this.pathTo(this.zoomed).length - 1;

    for (const { node, depth, x, width } of this.boxes) {
      const y = this.topOf(depth) - scrollTop;
      if (y <= -ROW_HEIGHT || y >= clientHeight) continue;
      const index = functionAt(view.tree, node);
      const { name, kind } = view.data.functions[index];
      const filled = width > 3 ? width - 1 : width;
      const isFaint = depth < zoomedDepth || (view.matches !== null && !view.matches[index]);
      context.globalAlpha = isFaint ? 0.55 : 1;
      for (const paint of [frameColour(view, node), ...(kind === "cut" || kind === "pruned" ? [hatch] : [])]) {
        context.fillStyle = paint;
        context.fillRect(x, y, filled, ROW_HEIGHT - 1);
      }
      context.globalAlpha = isFaint ? 0.8 : 1;
      const letters = Math.floor((width - 8) / letterWidth);
      if (letters >= 3) {
        context.fillStyle = ink;
        context.fillText(shortened(name, letters), x + 4, y + ROW_HEIGHT / 2, width - 6);
      }
      if (node === this.current && node !== 0)
        context.strokeRect(x + 0.5, y + 0.5, Math.max(filled - 1, 1), ROW_HEIGHT - 2);
    }
    showDetails(view, this.current);
  }

  /** @param {string} key */
  takeKey(key) {
    const { tree, widths, isInverted } = this.view;
    const parent = tree.parents[this.current];
    if (key === "Enter" || key === " ") {
      this.zoom(this.current);
    } else if (key === "Escape") {
      this.zoom(0);
    } else if (key === (isInverted ? "ArrowUp" : "ArrowDown")) {
      if (this.current === this.zoomed) this.zoom(parent);
      else this.goTo(parent);
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      const children = this.childrenAt(this.current);
      if (children.length > 0) this.goTo(children.reduce((a, b) => (widths[b] > widths[a] ? b : a)));
    } else if (key === "ArrowLeft" || key === "ArrowRight") {
      const at = this.boxes.findIndex((box) => box.node === this.current);
      const next = this.boxes[at + (key === "ArrowLeft" ? -1 : 1)];
      if (at >= 0 && next?.depth === this.boxes[at].depth) this.goTo(next.node);
    } else {
      return false;
    }
    return true;
  }

  /** Zooms as needed to make it visible. @param {number} node */
  goTo(node) {
    const isDrawn = () => this.boxes.some((box) => box.node === node);
    for (const ancestor of this.pathTo(node)) if (!isDrawn()) this.zoom(ancestor);
    this.current = node;
    this.reveal(node);
    this.draw();
  }
}
