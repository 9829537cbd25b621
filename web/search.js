// Finds functions by name.

/** Text between slashes is a regular expression, and throws if it is a bad one. @param {Data} data @param {string} query */
function functionsMatching(data, query) {
  const [, written, flags = ""] = /^\/(.+)\/([imsu]*)$/.exec(query) ?? [];
  const pattern = written ?? query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const letters = pattern.replace(/\\([pP]\{.*?\}|.)/g, "");
  const expression = new RegExp(
    pattern,
    letters === letters.toLowerCase() && !flags.includes("i") ? `${flags}i` : flags,
  );
  return data.functions.map(({ name, kind }) => kind !== "root" && expression.test(name));
}

/**
 * The matching frames that are not inside another, widest first, and whether pruned frames may hide more.
 * @param {Pick<View, "data" | "tree" | "widths" | "matches">} view
 */
function outermostMatches({ data, tree, widths, matches }) {
  const isCovered = new Uint8Array(tree.parents.length);
  const nodes = [];
  let isIncomplete = false;
  for (let node = 1; node < isCovered.length; node++) {
    if (widths[node] === 0) continue;
    const index = functionAt(tree, node);
    if (isCovered[tree.parents[node]]) {
      isCovered[node] = 1;
    } else if (matches?.[index]) {
      isCovered[node] = 1;
      nodes.push(node);
    } else if (data.functions[index].kind === "pruned") {
      isIncomplete = true;
    }
  }
  return { nodes: nodes.sort((a, b) => widths[b] - widths[a]), isIncomplete };
}

/** @param {View} view */
function describeMatches(view) {
  if (!view.matches) return "";
  if (!view.matches.includes(true)) return "No function matches";
  const { nodes, isIncomplete } = outermostMatches(view);
  const { functions, lacksPruned } = view.sides[view.drawnSide];
  const matching = [...view.matches.keys()].filter((index) => view.matches?.[index]);
  // The table knows of stacks that the graph has pruned.
  const sum = Math.max(
    nodes.reduce((known, node) => known + view.widths[node], 0),
    matching.reduce((known, index) => known + functions.self[index], 0),
    matching.reduce((known, index) => Math.max(known, functions.total[index]), 0),
  );
  const bound = isIncomplete && (lacksPruned || matching.length > 1) ? "at least " : "";
  return `Matched: ${bound}${view.amount(sum)} (${percent(ratio(sum, view.widths[0]))})`;
}
