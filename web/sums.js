// The numbers of what is chosen: an event, some threads and a span of time.

/**
 * @typedef {object} Choice
 * @property {EventData} event
 * @property {Weight} weight
 * @property {ThreadChoice} threads
 * @property {{first: number, last: number} | null} slices
 */
/** @typedef {{self: Float64Array, total: Float64Array}} Columns */

/** A frame is twice its function's index, plus one if it is inlined. @param {Tree} tree @param {number} node */
function functionAt(tree, node) {
  return tree.frames[node] >> 1;
}

/** @type {WeakMap<Tree, number[][]>} */
const knownChildren = new WeakMap();

/** By node, in the order of their names, with a pruned one last. @param {Data} data @param {Tree} tree */
function childrenOf(data, tree) {
  const known = knownChildren.get(tree);
  if (known) return known;
  const children = tree.parents.map(() => /** @type {number[]} */ ([]));
  for (let node = 1; node < children.length; node++) children[tree.parents[node]].push(node);
  const key = (/** @type {number} */ node) => {
    const { name, kind } = data.functions[functionAt(tree, node)];
    return kind === "pruned" ? "\uffff" : name;
  };
  for (const siblings of children) {
    if (siblings.length > 1) siblings.sort((a, b) => (key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : a - b));
  }
  knownChildren.set(tree, children);
  return children;
}

/** Of one recording. */
class Sums {
  /** @param {Data} data @param {Choice} choice @param {number} side */
  constructor(data, choice, side) {
    const { event, slices } = choice;
    const isChosen = data.lanes.map((lane) => lane.side === side && choice.threads.includes(lane));
    const cells = event.cells.filter(
      ({ lane, slice }) =>
        isChosen[lane] && (!slices || (slice !== null && slice >= slices.first && slice <= slices.last)),
    );
    this.samples = cells.reduce((sum, cell) => sum + cell.samples, 0);
    this.period = cells.reduce((sum, cell) => sum + cell.period, 0);
    this.whole = this[choice.weight];

    const reader = new RunReader(data, event, choice.weight);
    /** @type {Columns[]} By tree, and then by node. */
    this.nodes = event.trees.map(({ parents }, tree) => {
      const self = new Float64Array(parents.length);
      for (const cell of cells) reader.addTo(self, cell.runs[tree]);
      const total = self.slice();
      for (let node = parents.length - 1; node > 0; node--) total[parents[node]] += total[node];
      return { self, total };
    });

    /** @type {Columns} */
    this.functions = { self: new Float64Array(data.functions.length), total: new Float64Array(data.functions.length) };
    const [tree, inverted] = event.trees;
    for (let node = 1; node < inverted.parents.length; node++) {
      if (inverted.parents[node] === 0) this.functions.self[functionAt(inverted, node)] += this.nodes[1].total[node];
    }
    /** Whether the functions' totals are only lower bounds. */
    this.lacksPruned = tree.widest_pruned !== null && slices !== null;
    if (tree.widest_pruned === null || this.lacksPruned) {
      event.trees.forEach((each, index) => this.raiseTotals(childrenOf(data, each), each, this.nodes[index].total));
    } else {
      for (const { lane, run } of event.totals) if (isChosen[lane]) reader.addTo(this.functions.total, run);
    }
  }

  /**
   * To what a tree shows of each function. One that calls itself counts at its first frame only.
   * @param {number[][]} children @param {Tree} tree @param {Float64Array} widths
   */
  raiseTotals(children, tree, widths) {
    const shown = new Float64Array(this.functions.total.length);
    const open = new Uint32Array(shown.length);
    for (const pending = [0]; pending.length > 0;) {
      const node = /** @type {number} */ (pending.pop());
      if (node < 0) {
        open[functionAt(tree, ~node)]--;
      } else if (widths[node] > 0) {
        if (open[functionAt(tree, node)]++ === 0) shown[functionAt(tree, node)] += widths[node];
        pending.push(~node);
        for (const child of children[node]) pending.push(child);
      }
    }
    this.functions.total = this.functions.total.map((known, index) => Math.max(known, shown[index]));
  }
}

/** All that the parts of the page show. */
class View {
  /** @param {Data} data @param {Choice} choice */
  constructor(data, choice) {
    this.data = data;
    this.choice = choice;
    this.sides = data.sides.map((_, side) => new Sums(data, choice, side));
    this.compares = this.sides.length > 1;
    this.comparesShares = true;
    /** The side whose numbers are the frames' widths. */
    this.drawnSide = 0;
    this.isInverted = false;
    /** @type {boolean[] | null} By function, during a search. */
    this.matches = null;
    /** @type {number | null} */
    this.chosen = null;
  }

  get tree() {
    return this.choice.event.trees[Number(this.isInverted)];
  }

  /** @param {number} side */
  nodesOf(side) {
    return this.sides[side].nodes[Number(this.isInverted)];
  }

  get widths() {
    return this.nodesOf(this.drawnSide).total;
  }

  /** @param {number} value */
  amount(value) {
    return amount(value, this.choice.event, this.choice.weight);
  }

  /** After and before, on the scale that they are compared on. @param {(side: number) => number} valueOf */
  compared(valueOf) {
    return this.sides.map(({ whole }, side) => (this.comparesShares ? ratio(valueOf(side), whole) : valueOf(side)));
  }

  /** Whether the sides differ by no more than sampling would: three standard deviations. @param {(side: number) => number} valueOf */
  isUnchanged(valueOf) {
    const [after, before] = this.compared(valueOf);
    const { is_off_cpu, is_wall_clock } = this.choice.event;
    if (is_off_cpu || is_wall_clock) return after === before;
    const perSample = this.compared((side) => ratio(this.sides[side].whole, this.sides[side].samples));
    return (after - before) ** 2 <= 9 * (after * perSample[0] + before * perSample[1]);
  }

  /** @param {number} change */
  spellChange(change) {
    const { event, weight } = this.choice;
    return signed(change, (size) =>
      this.comparesShares ? `${(100 * size).toFixed(2)} pp` : bareAmount(size, event, weight),
    );
  }
}
