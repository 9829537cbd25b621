// Draws the flame graph, and moves about in it.

const ROW_HEIGHT = 19;
const NARROWEST_FRAME = 0.5;
const NARROWEST_TARGET = 8;
const CALLERS_IN_SIGHT = 2;

/** @typedef {{node: number, depth: number, x: number, width: number}} Box */

class Graph {
  /** @param {View} view @param {(node: number) => void} choose Is told of the frame that the user zooms to. */
  constructor(view, choose) {
    this.view = view;
    this.choose = choose;
    /** @type {Tree | null} */
    this.tree = null;
    this.canvas = byId("graph");
    this.viewport = byId("viewport");
    this.zoomed = 0;
    /** The node that the pointer or the keys are on. */
    this.current = 0;
    /** @type {Box[]} */
    this.boxes = [];
    this.height = 0;
    this.shownHeight = 0;
    this.fromRoot = 0;

    this.viewport.addEventListener("scroll", () => {
      const { scrollTop, clientHeight } = this.viewport;
      if (clientHeight !== this.shownHeight) return;
      this.fromRoot = this.view.isInverted ? scrollTop : this.height - clientHeight - scrollTop;
      this.draw();
    });
    this.canvas.addEventListener("pointermove", (event) => this.select(this.nodeAt(event) ?? this.current));
    this.canvas.addEventListener("click", (event) => {
      const node = this.nodeAt(event);
      if (node !== undefined) choose(node);
    });
    onKey(this.canvas, (event) => this.takeKey(event.key));
  }

  /** @param {View} view @param {number} zoomed */
  show(view, zoomed) {
    const isNewTree = view.tree !== this.tree;
    this.view = view;
    this.tree = view.tree;
    while (zoomed > 0 && view.widths[zoomed] === 0) zoomed = view.tree.parents[zoomed];
    if (isNewTree || zoomed !== this.zoomed) return this.zoom(zoomed);
    if (view.widths[this.current] === 0) this.current = this.zoomed;
    this.fit();
  }

  fit() {
    this.layOut();
    this.draw();
  }

  /** @param {number} node */
  zoom(node) {
    this.zoomed = this.current = node;
    this.layOut();
    this.scrollFromRoot(this.hiddenCallers() * ROW_HEIGHT);
    this.draw();
  }

  hiddenCallers() {
    return Math.max(0, this.pathTo(this.zoomed).length - 1 - CALLERS_IN_SIGHT);
  }

  /** @param {number} distance */
  scrollFromRoot(distance) {
    this.fromRoot = distance;
    this.viewport.scrollTop = this.view.isInverted ? distance : this.height - this.shownHeight - distance;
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
    const { widths } = this.view;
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
    // The root's edge stays where it is. There is room to scroll the zoomed frame's callers out of sight.
    const rows = this.boxes[this.boxes.length - 1].depth + 1;
    this.shownHeight = this.viewport.clientHeight;
    this.height = Math.max(rows * ROW_HEIGHT, this.hiddenCallers() * ROW_HEIGHT + this.shownHeight);
    byId("extent").style.height = `${this.height}px`;
    this.canvas.style.height = `${this.shownHeight}px`;
    this.scrollFromRoot(Math.min(this.fromRoot, this.height - this.shownHeight));
  }

  /** Within the whole graph, of which the canvas shows a part. @param {number} depth */
  topOf(depth) {
    return this.view.isInverted ? depth * ROW_HEIGHT : this.height - (depth + 1) * ROW_HEIGHT;
  }

  /** @param {number} node */
  reveal(node) {
    const near = (this.pathTo(node).length - 1) * ROW_HEIGHT;
    const isInSight = near >= this.fromRoot && near + 2 * ROW_HEIGHT <= this.fromRoot + this.shownHeight;
    if (!isInSight) this.scrollFromRoot(clamp(near - this.shownHeight / 3, 0, this.height - this.shownHeight));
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
    const paper = themeValue("card");
    const letterWidth = context.measureText("m").width;
    const hatch = hatching(context);
    const zoomedDepth = this.pathTo(this.zoomed).length - 1;

    for (const { node, depth, x, width } of this.boxes) {
      const y = this.topOf(depth) - scrollTop;
      if (y <= -ROW_HEIGHT || y >= clientHeight) continue;
      const index = functionAt(view.tree, node);
      const { name, kind } = view.data.functions[index];
      const filled = width > 3 ? width - 1 : width;
      const isChosen = index === view.chosen;
      const isFaint = !isChosen && (depth < zoomedDepth || (view.matches !== null && !view.matches[index]));
      context.globalAlpha = isFaint ? 0.55 : 1;
      for (const paint of [
        isChosen ? ink : frameColour(view, node),
        ...(kind === "cut" || kind === "pruned" ? [hatch] : []),
      ]) {
        context.fillStyle = paint;
        context.fillRect(x, y, filled, ROW_HEIGHT - 1);
      }
      context.globalAlpha = isFaint ? 0.8 : 1;
      const letters = Math.floor((width - 8) / letterWidth);
      if (letters >= 3) {
        context.fillStyle = isChosen ? paper : ink;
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
      this.choose(this.current);
    } else if (key === (isInverted ? "ArrowUp" : "ArrowDown")) {
      if (this.current === this.zoomed) this.choose(parent);
      else this.step(parent);
    } else if (key === "ArrowUp" || key === "ArrowDown") {
      const children = this.childrenAt(this.current);
      const widest = children.reduce((a, b) => (widths[b] > widths[a] ? b : a), children[0]);
      if (widest !== undefined && !this.isDrawn(widest)) this.choose(this.current);
      if (widest !== undefined) this.step(widest);
    } else if (key === "ArrowLeft" || key === "ArrowRight") {
      const at = this.boxes.findIndex((box) => box.node === this.current);
      const next = this.boxes[at + (key === "ArrowLeft" ? -1 : 1)];
      if (at >= 0 && next?.depth === this.boxes[at].depth) this.step(next.node);
    } else {
      return false;
    }
    return true;
  }

  /** @param {number} node */
  isDrawn(node) {
    return this.boxes.some((box) => box.node === node && box.width >= NARROWEST_TARGET);
  }

  /** Zooms as needed to make it visible. @param {number} node */
  goTo(node) {
    const { widths } = this.view;
    const isWideIn = (/** @type {number} */ outer) =>
      widths[node] * this.canvas.clientWidth >= 3 * NARROWEST_TARGET * widths[outer];
    if (!this.isDrawn(node)) this.zoom(this.pathTo(node).find(isWideIn) ?? node);
    this.step(node);
  }

  /** @param {number} node */
  step(node) {
    this.current = node;
    this.reveal(node);
    this.draw();
  }
}
