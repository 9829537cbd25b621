// The timeline's rows: all threads, then each process with its threads, the busiest first.

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {string} remark An id, or the side of a comparison.
 * @property {"all" | "process" | "member" | "thread"} kind A member is a thread below its process's track.
 * @property {Track} [foldedInto] Its process, if it is only shown while that or one of its threads is chosen.
 * @property {number} side
 * @property {number[]} lanes
 * @property {ThreadChoice} choice
 */

const MOST_UNFOLDED = 12;
const QUIET_SHARE = 0.02;
const DOMINANT_SHARE = 0.9;

/** By lane. All threads live equally long, so for waits it is the time that they ran. @param {Data} data @param {EventData} event */
function loadsOf(data, event) {
  if ((event.is_wall_clock || event.is_off_cpu) && data.lanes.some((lane) => lane.states)) {
    return data.lanes.map(({ states }) => states?.running.reduce((a, b) => a + b, 0) ?? 0);
  }
  const loads = data.lanes.map(() => 0);
  for (const { lane, period, samples } of event.cells) loads[lane] += period || samples;
  return loads;
}

/** @param {Data} data @param {EventData} event @returns {Track[]} */
export function tracksOf(data, event) {
  const compares = data.sides.length > 1;
  const loads = loadsOf(data, event);
  const loadOf = (/** @type {number[]} */ group) =>
    data.lanes[group[0]].tid === undefined ? -1 : group.reduce((sum, lane) => sum + loads[lane], 0);
  const whole = loads.reduce((a, b) => a + b, 0);
  const used = lanesOf(data, event).map((lane) => data.lanes.indexOf(lane));
  const choices = new Map(threadChoices(data, event).map((choice) => [choice.key, choice]));

  /** @type {Map<string, number[]>} */
  const groups = new Map();
  for (const index of used) {
    const lane = data.lanes[index];
    const key = compares ? laneName(lane) : `process ${onHost(lane, lane.pid)}`;
    groups.set(key, [...(groups.get(key) ?? []), index]);
  }

  /** @type {Track[]} */
  const tracks = [];
  for (let side = data.sides.length - 1; side >= 0 && used.length > data.sides.length; side--) {
    const lanes = used.filter((lane) => data.lanes[lane].side === side);
    tracks.push({
      name: "All threads",
      remark: compares ? SIDE_NAMES[side] : "",
      kind: "all",
      side,
      lanes,
      choice: ALL_THREADS,
    });
  }
  for (const [key, lanes] of [...groups].sort(([, a], [, b]) => loadOf(b) - loadOf(a))) {
    const choice = compares ? undefined : choices.get(key);
    const { process, pid } = data.lanes[lanes[0]];
    if (choice)
      tracks.push({
        name: `${process || "[no name]"} (${lanes.length})`,
        remark: String(pid),
        kind: "process",
        side: 0,
        lanes,
        choice,
      });
    const processTrack = choice && used.length > MOST_UNFOLDED ? tracks.at(-1) : undefined;
    const processLoad = loadOf(lanes);
    for (const index of lanes.sort((a, b) => data.lanes[b].side - data.lanes[a].side || loads[b] - loads[a])) {
      const lane = data.lanes[index];
      // Either would only push the next busy process out of sight.
      const tellsLittle = loads[index] < QUIET_SHARE * whole || loads[index] > DOMINANT_SHARE * processLoad;
      tracks.push({
        foldedInto: tellsLittle ? processTrack : undefined,
        name: laneName(lane),
        remark: compares ? SIDE_NAMES[lane.side] : String(lane.tid ?? ""),
        kind: choice ? "member" : "thread",
        side: lane.side,
        lanes: [index],
        choice: choiceOfLane(data, lane),
      });
    }
  }
  return tracks;
}
