// The page's sentences: the findings, the summary, a frame's details, and what the numbers leave out.

const SIDE_NAMES = ["after", "before"];
const OPEN_FINDINGS = 3;

/** @param {Data} data @param {number} side @param {string} text */
function ofSide(data, side, text) {
  return data.sides.length > 1 ? `${side === 0 ? "After" : "Before"}: ${text}` : text;
}

/** Sets what is between backquotes as code. @param {string} text */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
}

/** @param {Data} data @param {number} side @param {Finding} finding */
function findingElement(data, side, { message, details, remedy }) {
  return element(
    "details",
    {},
    element("summary", {}, ofSide(data, side, message)),
    ...details.map((detail) => element("p", {}, detail)),
    element("p", { class: "remedy" }, ...withCode(remedy)),
  );
}

/** Beyond the first few they are folded, so that the graph stays in sight. @param {Data} data */
function showFindings(data) {
  data.sides.forEach(({ findings }, side) => {
    const all = (findings ?? []).map((finding) => findingElement(data, side, finding));
    const open = Math.floor(OPEN_FINDINGS / data.sides.length);
    const folded = all.length > open + 1 ? all.splice(open) : [];
    if (folded.length > 0) {
      const heading = element("summary", {}, ofSide(data, side, counted(folded.length, "more finding")));
      all.push(element("details", {}, heading, ...folded));
    }
    if (findings?.length === 0)
      all.push(element("p", {}, ofSide(data, side, "Nothing was found wrong with the recording.")));
    byId("findings").append(...all);
  });
}

/** Before comes first. @param {View} view @param {(sums: Sums, side: number) => string} spell */
function bySide(view, spell) {
  return view.sides.map(spell).reverse().join(" → ");
}

/** @param {View} view */
function describeChoice(view) {
  const { event, slices } = view.choice;
  return bySide(view, ({ samples, period }) => {
    const [count, sum] = [amount(samples, event, "samples"), amount(period, event, "period")];
    // A wait is counted in the slice where it began, and its time in all that it lasted.
    if (!slices || period === 0 || !(event.is_off_cpu || event.is_wall_clock)) return `${count} · ${sum}`;
    return samples === 0 ? `${sum} of waits that began earlier` : `${count} began here · ${sum} with earlier waits`;
  });
}

/** @param {View} view @param {number} node */
function showDetails(view, node) {
  const { name, binary, kind } = view.data.functions[functionAt(view.tree, node)];
  const totalOf = (/** @type {number} */ side) => view.nodesOf(side).total[node];
  const parts = [
    bySide(view, ({ whole }, side) => `${view.amount(totalOf(side))} (${percent(ratio(totalOf(side), whole))})`),
  ];
  if (view.compares) {
    const [after, before] = view.compared(totalOf);
    parts.push(view.spellChange(after - before));
  } else if (!view.isInverted && kind !== "root" && kind !== "pruned") {
    parts.push(`self ${view.amount(view.nodesOf(0).self[node])}`);
  }
  if (view.tree.frames[node] % 2 === 1) parts.push("inlined");
  if (binary) parts.push(fileName(binary));
  if (kind === "pruned") parts.push(`frames of at most ${percent(view.tree.widest_pruned ?? 0)} of the event each`);
  byId("frame-name").textContent = name;
  byId("frame-numbers").textContent = parts.join(" · ");
}

/** @param {View} view @param {number} side */
function notesOfSide({ data, choice: { event } }, side) {
  const { lost, lost_in_spans, lost_without_begin, unmeasured_waits } = data.sides[side];
  const { without_stack } = event.sides[side];
  const cells = event.cells.filter((cell) => data.lanes[cell.lane].side === side);
  const untimed = cells.reduce((sum, cell) => sum + (cell.slice === null ? cell.samples : 0), 0);
  const joined = data.lanes.find((lane) => lane.side === side && lane.tid === undefined);
  const notes = [];
  if (cells.length === 0) notes.push(`Nothing of ${event.name} was recorded.`);
  if (without_stack > 0 && event.is_off_cpu) {
    notes.push(
      `Waits without a stack: ${grouped(without_stack)}. \`perf record -g -e context-switches/period=1/ --switch-events\` records it.`,
    );
  } else if (without_stack > 0) {
    notes.push(`Samples with only their own address: ${grouped(without_stack)}. \`perf record -g\` records stacks.`);
  }
  if (unmeasured_waits > 0 && (event.is_off_cpu || !data.events.some((other) => other.is_off_cpu))) {
    notes.push(`Waits that are not measured, as the recording does not show their end: ${grouped(unmeasured_waits)}.`);
  }
  if (untimed > 0) notes.push(`Samples without a time, which are in no span of the timeline: ${grouped(untimed)}.`);
  if (lost > lost_in_spans) {
    notes.push(
      `Lost records that the timeline does not mark, as their time is unknown or outside it: ${grouped(lost - lost_in_spans)}.`,
    );
  }
  if (lost_without_begin > 0) {
    notes.push(
      `Lost records that are marked only where their gap ended: ${grouped(lost_without_begin)}. ` +
        "`perf record --sample-cpu` tells where it began.",
    );
  }
  if (joined) notes.push(`The threads with the smallest shares are in one lane: ${grouped(joined.threads)}.`);
  return notes.map((note) => ofSide(data, side, note));
}

/** @param {View} view */
function showNotes(view) {
  const {
    data,
    tree,
    choice: { event },
  } = view;
  const notes = data.sides.flatMap((_, side) => notesOfSide(view, side));
  if (tree.widest_pruned !== null) {
    notes.push(
      `The narrowest frames, of at most ${percent(tree.widest_pruned)} of the event each, are joined into [pruned] ones. ` +
        "All other frames have their true width. `--max-frames`, `--time` and `--tid` give more detail.",
    );
  }
  if (event.is_off_cpu || event.is_wall_clock) {
    notes.push(
      "A wait lasts from a thread's leaving the CPU to its return, whether it was blocked or preempted. The time before a thread's first switch is not measured.",
    );
  }
  if (!byId("timeline-card").hidden) notes.push(`Time is binned into slices of ${duration(event.slice_ns)}.`);
  if (data.sides.some((side) => side.lost_spans.length > 0)) {
    notes.push(
      "Loss is marked on all lanes, as nothing tells whose records were lost. Marks less than a quarter of a slice apart are joined.",
    );
  }
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, ...withCode(note))));
}

/** @param {View} view */
function showLegend(view) {
  const keys = legendOf(view).map(([label, colour]) => {
    const swatch = element("i", {});
    swatch.style.background = colour;
    return element("span", {}, swatch, label);
  });
  const { widest_pruned } = view.tree;
  if (widest_pruned !== null) keys.push(element("span", {}, `pruned at ${percent(widest_pruned)}`));
  byId("graph-legend").replaceChildren(...keys);
}
