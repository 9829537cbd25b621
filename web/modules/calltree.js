// The call tree as a table: top down, or bottom up if the view is inverted.

import { amountColumn, beforeAndAfter, ratioColumn, shareColumn } from "./columns.js";
import { labeller } from "./names.js";
import { Rows, cell, heading } from "./rows.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {{node: number, depth: number, unlisted?: number}} Line With `unlisted`, it stands for children of the node. */

const CHILDREN_AT_FIRST = 50;
const LEVELS_AT_FIRST = 16;

/** @param {Scene} scene */
function treeColumns(scene) {
  /** @type {import("./columns.js").Measure[]} */
  const [self, total] = [
    (side, node) => scene.nodesOf(side).self[node],
    (side, node) => scene.nodesOf(side).total[node],
  ];
  if (scene.compares) return [ratioColumn(scene, total), ...beforeAndAfter(scene, total)];
  const second = scene.isInverted
    ? amountColumn(scene, weightName(scene.choice.event, scene.choice.weight), total)
    : shareColumn(scene, "Self", self);
  return [shareColumn(scene, scene.isInverted ? "Share" : "Total", total), second];
}

/** Heaviest first. @param {Scene} scene @param {number} node */
function callsAt(scene, node) {
  const children = childrenOf(scene.data, scene.tree)[node];
  return children
    .filter((child) => scene.shaped.some(({ total }) => total[child] > 0))
    .sort((a, b) => scene.widths[b] - scene.widths[a]);
}

export class CallTree {
  /** @param {(index: number) => void} choose */
  constructor(choose) {
    this.choose = choose;
    this.rows = new Rows("tree");
    /** @type {WeakMap<Tree, Map<number, number>>} For each open node, how many children it lists. */
    this.opened = new WeakMap();
  }

  reset() {
    this.opened = new WeakMap();
  }

  /** At first the heaviest path is open, top down. @param {Scene} scene */
  openNodes(scene) {
    const known = this.opened.get(scene.tree);
    if (known) return known;
    const open = new Map([[0, CHILDREN_AT_FIRST]]);
    for (let node = 0; !scene.isInverted && open.size < LEVELS_AT_FIRST && (node = callsAt(scene, node)[0]);) {
      open.set(node, CHILDREN_AT_FIRST);
    }
    this.opened.set(scene.tree, open);
    return open;
  }

  /** Opens the path to a node, and scrolls there. @param {Scene} scene @param {number} target */
  reveal(scene, target) {
    const open = this.openNodes(scene);
    for (let node = target; node > 0; node = scene.tree.parents[node]) {
      const parent = scene.tree.parents[node];
      open.set(parent, Math.max(open.get(parent) ?? CHILDREN_AT_FIRST, callsAt(scene, parent).indexOf(node) + 1));
    }
    this.show(scene);
    this.rows.reveal(this.rows.rows.findIndex(({ key }) => key === target));
  }

  /** @param {Scene} scene */
  show(scene) {
    const open = this.openNodes(scene);
    /** @type {Line[]} */
    const lines = [];
    for (const pending = /** @type {Line[]} */ ([{ node: 0, depth: 0 }]); pending.length > 0;) {
      const line = /** @type {Line} */ (pending.pop());
      lines.push(line);
      const most = open.get(line.node);
      if (line.unlisted || !most) continue;
      const [children, depth] = [callsAt(scene, line.node), line.depth + 1];
      if (children.length > most) pending.push({ node: line.node, depth, unlisted: children.length - most });
      for (const node of children.slice(0, most).reverse()) pending.push({ node, depth });
    }
    const columns = treeColumns(scene);
    const label = labeller(lines.map(({ node }) => scene.data.functions[functionAt(scene.tree, node)].name));
    const title = scene.isInverted
      ? "Bottom up: functions, then their callers"
      : "Top down: functions, then their callees";
    this.rows.show(
      [...columns.map((column) => heading("number", column.title)), heading("function", title)],
      lines.map((line) => {
        const row = line.unlisted ? this.restRow(scene, line) : this.nodeRow(scene, line, label);
        row.cells[0].style.setProperty("--depth", String(line.depth));
        row.cells.unshift(...columns.map((column) => (line.unlisted ? cell("number") : column.cell(line.node))));
        return row;
      }),
    );
  }

  /** @param {Scene} scene @param {Line} line @returns {import("./rows.js").Row} */
  restRow(scene, { node, depth, unlisted = 0 }) {
    const open = this.openNodes(scene);
    return {
      key: `rest ${node}`,
      cells: [cell("function muted", element("i", { class: "twisty" }), `Show more of the other ${grouped(unlisted)}`)],
      attributes: { "aria-level": String(depth + 1) },
      choose: () => {
        const { at } = this.rows;
        open.set(node, 5 * (open.get(node) ?? CHILDREN_AT_FIRST));
        this.show(scene);
        this.rows.moveTo(at);
      },
    };
  }

  /** @param {Scene} scene @param {Line} line @param {(name: string) => HTMLElement} label @returns {import("./rows.js").Row} */
  nodeRow(scene, { node, depth }, label) {
    const open = this.openNodes(scene);
    const index = functionAt(scene.tree, node);
    const { name, binary } = scene.data.functions[index];
    const isLeaf = callsAt(scene, node).length === 0;
    const toggle = () => {
      if (!open.delete(node)) open.set(node, CHILDREN_AT_FIRST);
      this.show(scene);
    };
    const twisty = element("i", { class: "twisty" });
    twisty.addEventListener("click", (event) => {
      event.stopPropagation();
      toggle();
    });
    const remark = [scene.tree.frames[node] % 2 === 1 ? "inlined" : "", fileName(binary)].filter(Boolean).join(" · ");
    return {
      key: node,
      cells: [
        cell(scene.matches?.[index] ? "function match" : "function", twisty, label(name), element("em", {}, remark)),
      ],
      isChosen: index === scene.chosen,
      attributes: { "aria-level": String(depth + 1), ...(isLeaf ? {} : { "aria-expanded": String(open.has(node)) }) },
      choose: () => {
        if (!open.has(node)) open.set(node, CHILDREN_AT_FIRST);
        this.choose(index);
      },
      takeKey: (key) => {
        if (key !== "ArrowLeft" && key !== "ArrowRight") return false;
        if (!isLeaf && open.has(node) === (key === "ArrowLeft")) toggle();
        else if (key === "ArrowRight") this.rows.moveTo(this.rows.at + Number(!isLeaf));
        else this.rows.moveTo(this.rows.rows.findIndex((row) => row.key === scene.tree.parents[node]));
        return true;
      },
    };
  }
}
