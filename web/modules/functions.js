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
  const label = labeller(indices.map((index) => data.functions[index].name));
  return indices.map((index) => ({
    key: index,
    cells: [...columns.map((column) => column.cell(index)), cell("function", label(data.functions[index].name))],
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
    const columns = functionColumns(view).slice(0, view.compares ? 3 : 1);
    byId("top-title").textContent = view.matches ? "Matches" : view.compares ? "Largest changes" : "Hottest functions";
    this.top.show(
      [...columns.map(({ title }) => heading("number", title)), heading("function", "Function")],
      functionRows(view, ranked(view, columns[0]).slice(0, TOP_ROWS), columns, this.choose),
    );
  }
}
