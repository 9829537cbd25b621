// What perfmill wrote into the page. description.cpp and counts.hpp are the other end of it.

/** @typedef {"root" | "user" | "kernel" | "jit" | "unknown" | "cut" | "pruned"} FunctionKind */
/** @typedef {{name: string, binary: string, kind: FunctionKind, standing?: number}} Func See Standing in wait_names.hpp. */
/** @typedef {{begin: number, end: number, tid?: number}} Span In nanoseconds from its recording's start. */
/** @typedef {{message: string, details: string[], remedy: string}} Finding */
/** @typedef {{tid: number | null, comm: string | null, stack: string[], own_frame: number | null}} ThreadStack */
/**
 * @typedef {ThreadStack & {kind: string, name: string, detail: string | null, state: string | null, idle: boolean,
 *   lane: number | null, begin: number | null, duration_ns: number, waker: ThreadStack | null}} LongSpan
 */
/**
 * @typedef {object} Side A recording. The second, if there is one, is the baseline.
 * @property {string} name
 * @property {string | null} start_ns The recording's clock at the timeline's start; null for several runs.
 * @property {number} duration_ns
 * @property {number} slice_ns Of its lanes' states.
 * @property {LongSpan[]} [longest]
 * @property {Finding[]} [findings]
 * @property {number} lost
 * @property {number} lost_in_spans
 * @property {number} lost_without_begin
 * @property {Span[]} lost_spans
 * @property {number} unmeasured_waits
 */
/**
 * @typedef {object} Lane A thread; or, without names and ids, all those that have no lane of their own.
 * @property {number} side
 * @property {string} [name]
 * @property {string} [process]
 * @property {string} [host] Only where there are several.
 * @property {number} [pid]
 * @property {number} [tid]
 * @property {number} threads
 * @property {Record<"running" | "runnable" | "blocked", number[]>} [states] Thousandths of each slice.
 */
/** @typedef {{lane: number, slice: number | null, samples: number, period: number, runs: number[]}} Cell */
/** @typedef {{parents: number[], frames: number[], widest_pruned: number | null}} Tree */
/**
 * @typedef {object} EventData
 * @property {string} name
 * @property {boolean} is_time
 * @property {boolean} is_off_cpu
 * @property {boolean} is_wall_clock
 * @property {number} period_unit
 * @property {number} slice_ns
 * @property {Cell[]} cells
 * @property {Tree[]} trees Callers first, and inverted; a cell's runs are in the same order.
 * @property {{lane: number, run: number}[]} totals
 * @property {{throttles: number, throttled_spans: Span[], without_stack: number}[]} sides
 */
/** @typedef {{sides: Side[], lanes: Lane[], functions: Func[], events: EventData[], counts: Uint8Array, has_code: boolean}} Data */
/** @typedef {"samples" | "period"} Weight */

/** @param {string} id */
function inflated(id) {
  const text = atob(byId(id).textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate")));
}

/** @returns {Promise<Data>} */
async function loadData() {
  const [description, counts] = await Promise.all([inflated("description").json(), inflated("counts").arrayBuffer()]);
  return { ...description, counts: new Uint8Array(counts) };
}

/** Reads the runs of one event. */
class RunReader {
  /** @param {Data} data @param {EventData} event @param {Weight} weight */
  constructor(data, event, weight) {
    this.bytes = data.counts;
    this.perSample = weight === "samples" ? 1 : 0;
    this.perUnit = weight === "samples" ? 0 : event.period_unit;
    this.at = 0;
  }

  /** @param {Float64Array} sums @param {number} offset */
  addTo(sums, offset) {
    this.at = offset;
    for (let rows = this.next(), index = 0; rows > 0; rows--) {
      index += this.next();
      sums[index] += this.next() * this.perSample + this.next() * this.perUnit;
    }
  }

  /** By multiplying, as shifts would cut it to 32 bits. */
  next() {
    let byte = this.bytes[this.at++];
    let value = byte & 127;
    for (let scale = 128; byte > 127; scale *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
    }
    return value;
  }
}
