// The table of top functions.

const ROWS_AT_FIRST = 20;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(index: number) => number} rank
 * @property {(index: number) => HTMLElement} cell
 */

/** @param {View} view @param {string} title @param {number} side @param {"self" | "total"} part @returns {Column} */
function shareColumn(view, title, side, part) {
  const { functions, whole, lacksPruned } = view.sides[side];
  const bound = part === "total" && lacksPruned ? "≥ " : "";
  const rank = (/** @type {number} */ index) => functions[part][index];
  const cell = (/** @type {number} */ index) => {
    const share = ratio(rank(index), whole);
    const made = element("td", { class: "number", title: bound + view.amount(rank(index)) }, bound + percent(share));
    made.style.setProperty("--share", `${100 * share}%`);
    return made;
  };
  return { title, rank, cell };
}

/** @param {View} view @param {string} title @param {"self" | "total"} part @returns {Column} */
function changeColumn(view, title, part) {
  const changeOf = (/** @type {number} */ index) => {
    const [after, before] = view.compared((side) => view.sides[side].functions[part][index]);
    return after - before;
  };
  const cell = (/** @type {number} */ index) => {
    const change = changeOf(index);
    return element(
      "td",
      { class: `number ${change > 0 ? "grew" : change < 0 ? "shrank" : ""}` },
      view.spellChange(change),
    );
  };
  return { title, rank: (index) => Math.abs(changeOf(index)), cell };
}

/** @param {View} view @returns {Column[]} */
function columnsOf(view) {
  if (view.compares) {
    const own = [
      changeColumn(view, "Self change", "self"),
      shareColumn(view, "Self before", 1, "self"),
      shareColumn(view, "Self after", 0, "self"),
    ];
    // Two lower bounds tell nothing of their difference.
    return view.sides[0].lacksPruned ? own : [...own, changeColumn(view, "Total change", "total")];
  }
  const { event, weight } = view.choice;
  const self = shareColumn(view, "Self", 0, "self");
  const cell = (/** @type {number} */ index) =>
    element("td", { class: "number" }, bareAmount(self.rank(index), event, weight));
  return [
    self,
    shareColumn(view, "Total", 0, "total"),
    { title: `Self ${weightName(event, weight).toLowerCase()}`, rank: self.rank, cell },
  ];
}

class FunctionTable {
  /** @param {View} view @param {(index: number | null) => void} mark Is told of the function to show in the graph. */
  constructor(view, mark) {
    this.view = view;
    this.mark = mark;
    /** @type {number | null} */
    this.marked = null;
    this.sortedBy = 0;
    this.mostRows = ROWS_AT_FIRST;
    byId("more").addEventListener("click", () => {
      this.mostRows *= 5;
      this.show(this.view, this.marked);
    });
  }

  /** @param {View} view @param {number | null} marked */
  show(view, marked) {
    this.view = view;
    this.marked = marked;
    const columns = columnsOf(view);
    this.sortedBy = Math.min(this.sortedBy, columns.length - 1);
    const listed = [...view.data.functions.keys()].filter((index) => this.isListed(index));
    const ranks = new Float64Array(view.data.functions.length);
    for (const index of listed) ranks[index] = columns[this.sortedBy].rank(index);
    const { total } = view.sides[0].functions;
    const shown = listed.sort((a, b) => ranks[b] - ranks[a] || total[b] - total[a]).slice(0, this.mostRows);

    const focused = document.activeElement?.id ?? "";
    byId("columns").replaceChildren(
      ...columns.map((column, index) => this.heading(column, index)),
      element("th", { scope: "col" }, "Function"),
      element("th", { scope: "col", class: "binary" }, "Binary"),
    );
    byId("functions").replaceChildren();
    for (const index of shown) byId("functions").append(this.row(columns, index));
    document.getElementById(focused)?.focus({ preventScroll: true });
    byId("listed").textContent = `${grouped(shown.length)} of ${grouped(listed.length)}`;
    byId("more").hidden = shown.length === listed.length;
  }

  /** @param {number} index */
  isListed(index) {
    const { data, sides, matches } = this.view;
    if (data.functions[index].kind === "root" || data.functions[index].kind === "pruned") return false;
    return (
      sides.some(({ functions }) => functions.total[index] > 0) && (this.marked !== null || (matches?.[index] ?? true))
    );
  }

  /** @param {Column} column @param {number} index */
  heading(column, index) {
    const button = element("button", { id: `column-${index}` }, column.title);
    button.addEventListener("click", () => {
      this.sortedBy = index;
      this.show(this.view, this.marked);
    });
    const made = element("th", { scope: "col", class: "number" }, button);
    if (index === this.sortedBy) made.setAttribute("aria-sort", "descending");
    return made;
  }

  /** @param {Column[]} columns @param {number} index */
  row(columns, index) {
    const { name, binary } = this.view.data.functions[index];
    const isMarked = index === this.marked;
    const button = element("button", { id: `function-${index}`, title: name, "aria-pressed": String(isMarked) }, name);
    button.addEventListener("click", () => this.mark(isMarked ? null : index));
    const cells = columns.map((column) => column.cell(index));
    return element(
      "tr",
      {},
      ...cells,
      element("td", {}, button),
      element("td", { class: "binary", title: binary }, fileName(binary)),
    );
  }
}
