// The chosen function: its numbers, its callers and its callees.

import { beforeAndAfter, shareColumn } from "./columns.js";
import { functionColumns, functionRows } from "./functions.js";
import { bareName } from "./names.js";
import { Rows, cell, heading } from "./rows.js";

const MOST_ROWS = 200;

/**
 * By function, the weight of the stacks in which it is right above, or right below, the chosen one. A stack counts
 * once for a pair, however often recursion repeats the pair.
 * @param {Data} data @param {Tree} tree @param {Float64Array} widths @param {number} chosen
 */
function neighbours(data, tree, widths, chosen) {
  const children = childrenOf(data, tree);
  const [above, below] = [0, 1].map(() => ({
    sums: new Float64Array(data.functions.length),
    open: new Uint32Array(data.functions.length),
  }));
  for (const pending = [...children[0]]; pending.length > 0;) {
    const step = /** @type {number} */ (pending.pop());
    const node = step < 0 ? ~step : step;
    if (widths[node] === 0) continue;
    const [own, parent] = [functionAt(tree, node), functionAt(tree, tree.parents[node])];
    const count = (/** @type {typeof above} */ { sums, open }, /** @type {number} */ other) => {
      if (step < 0) open[other]--;
      else if (open[other]++ === 0) sums[other] += widths[node];
    };
    if (own === chosen) count(above, parent);
    if (parent === chosen) count(below, own);
    if (step < 0) continue;
    pending.push(~node);
    for (const child of children[node]) pending.push(child);
  }
  return [above.sums, below.sums];
}

/** Callers, then callees. Pruning can only lower a sum, so the larger of the two trees' is taken. @param {View} view @param {Sums} sums @param {number} chosen */
function callsOf({ data, choice }, sums, chosen) {
  const [down, up] = choice.event.trees.map((tree, at) => neighbours(data, tree, sums.nodes[at].total, chosen));
  return [0, 1].map((way) =>
    down[way].map((sum, index) =>
      ["root", "pruned"].includes(data.functions[index].kind) ? 0 : Math.max(sum, up[1 - way][index]),
    ),
  );
}

export class Calls {
  /** @param {(index: number) => void} choose */
  constructor(choose) {
    this.choose = choose;
    this.tables = [new Rows("callers"), new Rows("callees")];
    this.chosen = -1;
  }

  /** @param {View} view @param {number} chosen */
  show(view, chosen) {
    if (chosen !== this.chosen) for (const table of this.tables) table.rewind();
    this.chosen = chosen;
    const { name, binary } = view.data.functions[chosen];
    byId("function-name").textContent = bareName(name);
    byId("function-whole").textContent = name;
    byId("function-whole").hidden = bareName(name) === name;
    byId("function-binary").textContent = fileName(binary);
    byId("function-binary").title = binary;
    const own = functionColumns(view);
    byId("function-numbers").replaceChildren(
      element("tr", {}, ...own.map(({ title }) => heading("number", title))),
      element("tr", {}, ...own.map((column) => column.cell(chosen))),
    );

    const calls = view.sides.map((sums) => callsOf(view, sums, chosen));
    const bound = view.choice.event.trees.every((tree) => tree.widest_pruned !== null) ? "≥ " : "";
    this.tables.forEach((table, way) => {
      /** @type {import("./columns.js").Measure} */
      const measure = (side, index) => calls[side][way][index];
      const weightOf = (/** @type {number} */ index) => Math.max(...view.compared((side) => measure(side, index)));
      const listed = [...view.data.functions.keys()].filter((index) => weightOf(index) > 0);
      const { functions } = view.data;
      listed.sort((a, b) => weightOf(b) - weightOf(a) || functions[a].name.localeCompare(functions[b].name));
      const columns = view.compares
        ? beforeAndAfter(view, measure, bound)
        : [shareColumn(view, "Total", measure, bound)];
      const rows = functionRows(view, listed.slice(0, MOST_ROWS), columns, this.choose);
      if (rows.length === 0) {
        const none = cell("muted", bound ? "None among the frames that were kept" : "None");
        rows.push({ key: "none", cells: [...columns.map(() => cell("number")), none], choose() {} });
      }
      const title =
        ["Callers", "Callees"][way] + (listed.length > MOST_ROWS ? `, ${MOST_ROWS} of ${listed.length}` : "");
      table.show([...columns.map((column) => heading("number", column.title)), heading("function", title)], rows);
    });
  }
}
