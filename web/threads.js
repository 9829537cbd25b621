// The threads that can be chosen.

/** @typedef {{key: string, label: string, includes: (lane: Lane) => boolean}} ThreadChoice */

/** @type {ThreadChoice} */
const ALL_THREADS = { key: "", label: "All threads", includes: () => true };

/** @param {Lane} lane */
function laneName(lane) {
  return lane.tid === undefined ? counted(lane.threads, "other thread") : lane.name || "[no name]";
}

/** In a comparison it goes by name, as ids differ from run to run. @param {Data} data @param {Lane} lane @returns {ThreadChoice} */
function choiceOfLane(data, lane) {
  const label = laneName(lane);
  if (data.sides.length > 1) return { key: `name ${label}`, label, includes: (other) => laneName(other) === label };
  return {
    key: lane.tid === undefined ? "others" : `thread ${onHost(lane, lane.tid)} ${label}`,
    label: lane.tid === undefined ? label : `${label} (${onHost(lane, lane.tid)})`,
    includes: (other) => other === lane,
  };
}

/** @param {Lane} lane @param {number | undefined} id */
function onHost(lane, id) {
  return lane.host === undefined ? `${id}` : `${id} on ${lane.host}`;
}

/** Those that have any of the event. @param {Data} data @param {EventData} event */
function lanesOf(data, event) {
  const used = new Set(event.cells.map((cell) => cell.lane));
  return data.lanes.filter((_, index) => used.has(index));
}

/** @param {Data} data @param {EventData} event @returns {ThreadChoice[]} */
function threadChoices(data, event) {
  const lanes = lanesOf(data, event);
  const choices = [ALL_THREADS];
  for (const label of data.sides.length === 1 ? new Set(lanes.map(laneName)) : []) {
    const includes = (/** @type {Lane} */ other) => laneName(other) === label;
    const { length } = lanes.filter(includes);
    if (length > 1) choices.push({ key: `name ${label}`, label: `${label} (${length} threads)`, includes });
  }
  for (const lane of lanes) {
    const includes = (/** @type {Lane} */ other) => other.pid === lane.pid && other.host === lane.host;
    if (data.sides.length === 1 && lanes.filter(includes).length > 1 && !lanes.every(includes)) {
      const pid = onHost(lane, lane.pid);
      choices.push({ key: `process ${pid}`, label: `Process ${lane.process} (${pid})`, includes });
    }
    choices.push(choiceOfLane(data, lane));
  }
  return [...new Map(choices.map((choice) => [choice.key, choice])).values()];
}
