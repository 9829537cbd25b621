// Times on the recording's clock, spelled as `--time` takes them. All others count from the timeline's start.

/** @typedef {{first: number, last: number}} Slices */

/** Several runs have no common clock, and count from 0. @param {Side} side */
export function startOf(side) {
  return BigInt(side.start_ns ?? 0);
}

/** @param {Side} side @param {number} time */
export function seconds(side, time) {
  const digits = String(startOf(side) + BigInt(Math.round(time))).padStart(10, "0");
  return `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0+$/, "");
}

/** `--time` includes its end, and `end` is just after. @param {Side} side @param {number} begin @param {number} end */
export function spellTime(side, begin, end) {
  return `${seconds(side, begin)},${seconds(side, Math.max(begin, end - 1))}`;
}

/** @param {Side} side @param {number} begin @param {number} end */
export function timeFlag(side, begin, end) {
  const time = spellTime(side, begin, end);
  return side.start_ns === null ? `${time.replace(",", " to ")} s` : element("code", {}, `--time ${time}`);
}

/** @param {Data} data @param {EventData} event */
export function sliceCount(data, event) {
  return Math.floor(ratio(Math.max(...data.sides.map((side) => side.duration_ns)), event.slice_ns)) + 1;
}

/** Those that the time touches, or null if there are none. @param {Data} data @param {EventData} event @param {string} time */
export function slicesAt(data, event, time) {
  const parts = /^(\d+)(?:\.(\d{1,9}))?,(\d+)(?:\.(\d{1,9}))?$/.exec(time);
  if (!parts || event.cells.every((cell) => cell.slice === null)) return null;
  const [from, to] = [1, 3].map((at) => {
    const clock = BigInt(parts[at] + (parts[at + 1] ?? "").padEnd(9, "0"));
    return Math.floor(Number(clock - startOf(data.sides[0])) / event.slice_ns);
  });
  const slices = { first: Math.max(from, 0), last: Math.min(to, sliceCount(data, event) - 1) };
  return slices.first <= slices.last ? slices : null;
}
