// The frames' colours.

const DARK_THEME = matchMedia("(prefers-color-scheme: dark)");

/** The same for a name on every page, from 0 to 1. @param {string} name */
function shadeOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1) >>> 3;
  return (hash >>> 13) / 65536;
}

/** @param {number} hue @param {number} strength From 0 for grey to 1. */
function tint(hue, strength, vividness = 1) {
  const saturation = vividness * Math.sqrt(strength);
  return DARK_THEME.matches
    ? `hsl(${hue} ${62 * saturation}% ${24 + 13 * strength}%)`
    : `hsl(${hue} ${90 * saturation}% ${90 - 20 * strength}%)`;
}

/** @param {FunctionKind} kind @param {number} shade @param {boolean} isInlined @param {boolean} isOffCpu */
function kindColour(kind, shade, isInlined, isOffCpu) {
  const strength = isInlined ? 0.5 : 1;
  if (kind === "user") return tint(isOffCpu ? 200 + 25 * shade : 12 + 30 * shade, strength);
  if (kind === "kernel") return tint(170 + 25 * shade, 0.7 * strength, 0.55);
  if (kind === "jit") return tint(80 + 30 * shade, 0.7 * strength, 0.6);
  return kind === "cut" ? tint(350, 0.5) : tint(0, 0);
}

/** By how much of the larger number the change is. @param {number} after @param {number} before */
function changeColour(after, before) {
  return tint(after > before ? 4 : 214, ratio(Math.abs(after - before), Math.max(after, before)));
}

function matchColour() {
  return tint(285, 1);
}

/** @param {View} view @param {number} node */
function frameColour(view, node) {
  const index = functionAt(view.tree, node);
  if (view.matches?.[index]) return matchColour();
  if (view.compares) {
    const totalOf = (/** @type {number} */ side) => view.nodesOf(side).total[node];
    const [after, before] = view.compared(totalOf);
    return view.isUnchanged(totalOf) ? changeColour(1, 1) : changeColour(after, before);
  }
  const { kind, name } = view.data.functions[index];
  return kindColour(kind, shadeOf(name), view.tree.frames[node] % 2 === 1, view.choice.event.is_off_cpu);
}

/** Marks the frames that stand for missing ones. @param {CanvasRenderingContext2D} context */
function hatching(context) {
  const tile = document.createElement("canvas");
  tile.width = tile.height = 6;
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.fillStyle = DARK_THEME.matches ? "#fff3" : "#0003";
  for (let i = 0; i < 6; i++) pen.fillRect(i, 5 - i, 1, 1);
  return context.createPattern(tile, "repeat") ?? "transparent";
}

/** The labels and colours of what the graph has. @param {View} view @returns {[string, string][]} */
function legendOf(view) {
  if (view.compares) {
    return [
      ["less than before", changeColour(0, 1)],
      ["the same", changeColour(1, 1)],
      ["more", changeColour(1, 0)],
    ];
  }
  const { widths } = view;
  const frames = view.tree.frames.filter((_, node) => widths[node] > 0);
  const kinds = new Set(frames.map((frame) => view.data.functions[frame >> 1].kind));
  /** @type {[string, FunctionKind][]} */
  const keys = [
    ["user", "user"],
    ["kernel", "kernel"],
    ["JIT", "jit"],
    ["no name", "unknown"],
    ["stack ended early", "cut"],
  ];
  const shown = keys.filter(([, kind]) => kinds.has(kind));
  if (frames.some((frame) => frame % 2 === 1)) shown.splice(1, 0, ["inlined", "user"]);
  return shown.map(([label, kind]) => [
    label,
    kindColour(kind, 0.5, label === "inlined", view.choice.event.is_off_cpu),
  ]);
}
