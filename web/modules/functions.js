// The table of all functions, and its first rows beside the graph.

import { amountColumn, beforeAndAfter, changeColumn, ratioColumn, shareColumn } from "./columns.js";
import { labeller } from "./names.js";
import { Rows, cell, heading } from "./rows.js";

/** @typedef {import("./columns.js").Column} Column */

const ROWS_AT_FIRST = 100;
const TOP_ROWS = 30;
const SYSTEM_LIBRARY = /^(ld|libc|libm|libpthread|libgcc_s|libstdc\+\+|libc\+\+)[-.]/;

/** @param {View} view @returns {Column[]} */
export function functionColumns(view) {
  /** @type {import("./columns.js").Measure[]} */
  const [self, total] = [
    (side, index) => view.sides[side].functions.self[index],
    (side, index) => view.sides[side].functions.total[index],
  ];
  const { lacksPruned } = view.sides[0];
  if (!view.compares) {
    const unit = weightName(view.choice.event, view.choice.weight).toLowerCase();
    return [
      shareColumn(view, "Self", self),
      shareColumn(view, "Total", total, lacksPruned ? "≥ " : ""),
      amountColumn(view, `Self ${unit}`, self),
    ];
  }
  const selfChange = changeColumn(view, "Self change", self);
  // Two lower bounds tell nothing of their difference.
  if (lacksPruned) {
    const own = [ratioColumn(view, self), ...beforeAndAfter(view, self)];
    return [...own.map((column) => ({ ...column, title: `Self ${column.title.toLowerCase()}` })), selfChange];
  }
  const [ofTotal, ofSelf] = [total, self].map((measure) => ratioColumn(view, measure));
  // The system's chains of calls would repeat the change of the program's function that entered them.
  const rank = (/** @type {number} */ index) => {
    const { kind, binary } = view.data.functions[index];
    return (kind === "kernel" || SYSTEM_LIBRARY.test(fileName(binary)) ? ofSelf : ofTotal).rank(index);
  };
  return [{ ...ofTotal, rank }, ...beforeAndAfter(view, total), changeColumn(view, "Change", total), selfChange];
}

/**
 * All waits end in the scheduler, so self tells nothing. This column counts a stack to the function that
 * `perfmill latency` would name it by.
 * @param {View} view
 */
function innermostColumn(view) {
  const { functions } = view.data;
  const program = 5;
  const levels = functions.map(({ standing }) => standing ?? 0);
  const tree = view.choice.event.trees[1];
  const { self } = view.sides[0].nodes[1];
  const owners = new Uint32Array(self.length);
  const sums = new Float64Array(functions.length);
  for (let node = 1; node < owners.length; node++) {
    const [index, parent] = [functionAt(tree, node), tree.parents[node]];
    owners[node] = parent === 0 || levels[index] > levels[owners[parent]] ? index : owners[parent];
    const isSettled = functions[index].kind !== "pruned" || levels[owners[node]] === program;
    if (isSettled) sums[owners[node]] += self[node];
  }
  return shareColumn(view, "Share", (_, index) => sums[index], tree.widest_pruned === null ? "" : "≥ ");
}

/** By more than sampling noise. @param {View} view @param {number} index */
function hasChanged(view, index) {
  const { sides } = view;
  if (!view.isUnchanged((side) => sides[side].functions.self[index])) return true;
  return !sides[0].lacksPruned && !view.isUnchanged((side) => sides[side].functions.total[index]);
}

/** Those that have samples and match the search. @param {View} view @param {Column} column */
function ranked({ data, sides, matches }, column) {
  const listed = [...data.functions.keys()].filter(
    (index) =>
      !["root", "pruned"].includes(data.functions[index].kind) &&
      sides.some(({ functions }) => functions.total[index] > 0) &&
      (matches?.[index] ?? true),
  );
  const ranks = new Float64Array(data.functions.length);
  for (const index of listed) ranks[index] = column.rank(index);
  const { total } = sides[0].functions;
  return listed.sort((a, b) => ranks[b] - ranks[a] || total[b] - total[a]);
}

/**
 * @param {View} view @param {number[]} indices @param {Column[]} columns @param {(index: number) => void} choose
 * @returns {import("./rows.js").Row[]}
 */
export function functionRows({ data, chosen }, indices, columns, choose) {
  const names = indices.map((index) => data.functions[index].name);
  const label = labeller(names);
  const lastWithName = new Map(names.map((name, at) => [name, at]));
  const shared = new Set(names.filter((name, at) => lastWithName.get(name) !== at));
  /** @param {Func} func */
  const nameCell = ({ name, binary }) =>
    cell("function", label(name), shared.has(name) ? element("em", {}, ` ${fileName(binary)}`) : "");
  return indices.map((index) => ({
    key: index,
    cells: [...columns.map((column) => column.cell(index)), nameCell(data.functions[index])],
    isChosen: index === chosen,
    choose: () => choose(index),
  }));
}

export class FunctionTables {
  /** @param {import("./address.js").Change} change @param {(index: number) => void} choose */
  constructor(change, choose) {
    this.change = change;
    this.choose = choose;
    this.all = new Rows("functions");
    this.top = new Rows("top");
    this.mostRows = ROWS_AT_FIRST;
    byId("more").addEventListener("click", () => {
      this.mostRows *= 5;
      change({});
    });
  }

  reset() {
    this.mostRows = ROWS_AT_FIRST;
  }

  /** @param {View} view @param {string} sort A column's title. */
  showAll(view, sort) {
    const columns = functionColumns(view);
    const sorted = columns.find(({ title }) => title === sort) ?? columns[0];
    const listed = ranked(view, sorted);
    const shown = listed.slice(0, this.mostRows);
    const headings = columns.map((column, at) => {
      const button = element("button", { id: `column-${at}` }, column.title);
      button.addEventListener("click", () => this.change({ sort: at > 0 ? column.title : "" }));
      if (view.compares && at === 0)
        button.title = "Sorts by the change, weighted by how large a part of the whole function it is";
      const made = heading("number", button);
      if (column === sorted) made.setAttribute("aria-sort", "descending");
      return made;
    });
    const rows = functionRows(view, shown, columns, this.choose);
    shown.forEach((index, at) => {
      const { binary } = view.data.functions[index];
      rows[at].cells.push(element("td", { class: "binary", title: binary }, fileName(binary)));
    });
    this.all.show([...headings, heading("function", "Function"), heading("binary", "Binary")], rows);
    byId("more").textContent = `Show more of the ${grouped(listed.length)}`;
    byId("more").hidden = shown.length === listed.length;
  }

  /** @param {View} view */
  showTop(view) {
    const { is_off_cpu, is_wall_clock } = view.choice.event;
    const hasWaits = !view.matches && !view.compares && (is_off_cpu || is_wall_clock);
    const columns = hasWaits ? [innermostColumn(view)] : functionColumns(view).slice(0, view.compares ? 3 : 1);
    const listed = ranked(view, columns[0]).filter(
      (index) => view.matches || (view.compares ? hasChanged(view, index) : columns[0].rank(index) > 0),
    );
    const changes = listed.length > 0 ? "Largest changes" : "No change beyond sampling noise";
    const title = is_wall_clock ? "Where threads run or wait" : is_off_cpu ? "Where threads wait" : "Hottest functions";
    byId("top-title").textContent = view.matches ? "Matches" : view.compares ? changes : title;
    this.top.show(
      [...columns.map(({ title }) => heading("number", title)), heading("function", "Function")],
      functionRows(view, listed.slice(0, TOP_ROWS), columns, this.choose),
    );
  }
}
