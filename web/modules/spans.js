// The longest spans, and the time, stack and waker of the chosen one.

import { seconds, spellTime, timeFlag } from "./clock.js";
import { labeller } from "./names.js";
import { Rows, barCell, cell, heading } from "./rows.js";

/** @typedef {LongSpan & {side: number, key: string}} ListedSpan */

/** A key names its span, so a link never leads to another one in a page that is written anew. @param {Data} data @returns {ListedSpan[]} */
export function longestSpans(data) {
  return data.sides.flatMap(({ longest = [] }, side) =>
    longest.map((span, at) => {
      const when = span.begin === null ? at : seconds(data.sides[side], span.begin);
      return { ...span, side, key: [side, span.kind, span.tid, when, span.duration_ns].join() };
    }),
  );
}

/** To the microsecond, so that a column of them lines up. @param {Side} side @param {number} time */
function startTime(side, time) {
  const [whole, fraction = ""] = seconds(side, time).split(".");
  return `${whole}.${fraction.padEnd(6, "0").slice(0, 6)}`;
}

/** @param {ListedSpan} inner @param {ListedSpan} outer */
function isWithin(inner, outer) {
  if (inner.side !== outer.side || inner.tid !== outer.tid || inner.begin === null || outer.begin === null)
    return false;
  return inner.begin >= outer.begin && inner.begin + inner.duration_ns <= outer.begin + outer.duration_ns;
}

/** @param {LongSpan} span */
function titleOf({ name, detail }) {
  return withoutArguments(name) + (detail ? ` (${detail})` : "");
}

/** @param {{tid: number | null, comm: string | null}} thread */
function threadOf({ tid, comm }) {
  return `${comm || "[no name]"} ${tid ?? ""}`.trim();
}

/** The frames within the program's own are folded. @param {string} id @param {{stack: string[], own_frame: number | null}} owner */
function stackOf(id, { stack, own_frame }) {
  if (stack.length === 0) return element("p", { id, class: "muted" }, "No stack was recorded.");
  const label = labeller(stack);
  const items = stack.map((name, at) => element("li", at === own_frame ? { class: "own" } : {}, label(name)));
  const inner = own_frame && own_frame > 3 && own_frame < stack.length ? items.splice(0, own_frame - 1) : [];
  const summary = element("summary", {}, counted(inner.length, "inner frame"));
  const folded = inner.length > 0 ? [element("details", {}, summary, element("ol", {}, ...inner))] : [];
  return element("div", { id, class: "stack" }, ...folded, element("ol", {}, ...items));
}

export class Spans {
  /** @param {Data} data @param {import("./address.js").Change} change */
  constructor(data, change) {
    this.data = data;
    this.change = change;
    this.all = longestSpans(data);
    this.rows = new Rows("spans");
  }

  /** Those of the chosen threads and time that match the search. @param {View} view @param {ListedSpan | undefined} chosen */
  showList({ data, matches, choice: { threads, slices, event } }, chosen) {
    const wanted = new Set(matches && data.functions.filter((_, index) => matches[index]).map(({ name }) => name));
    const listed = this.all.filter(({ lane, begin, duration_ns, stack }) => {
      if (matches && !stack.some((name) => wanted.has(name))) return false;
      if (threads !== ALL_THREADS && (lane === null || !threads.includes(data.lanes[lane]))) return false;
      if (!slices) return true;
      return (
        begin !== null &&
        begin < (slices.last + 1) * event.slice_ns &&
        begin + duration_ns > slices.first * event.slice_ns
      );
    });
    const most = Math.max(...listed.map((span) => (span.idle ? 0 : span.duration_ns)));
    byId("spans-note").textContent =
      (listed.length < this.all.length ? `${listed.length} of the` : "The") +
      ` ${counted(this.all.length, "longest span")} of the recording. Idle waits come last.`;
    this.rows.show(
      [
        heading("number", "Time"),
        heading("kind", "Kind"),
        heading("function", "Name"),
        heading("thread", "Thread"),
        heading("binary", "At"),
      ],
      listed.map((span) => ({
        key: span.key,
        cells: [
          barCell(duration(span.duration_ns), span.idle ? 0 : ratio(span.duration_ns, most)),
          cell("kind", ofSide(data, span.side, span.kind + (span.idle ? ", idle" : ""))),
          cell("function", element("bdi", { class: "name", title: span.name }, titleOf(span))),
          cell("thread", threadOf(span)),
          cell("binary", span.begin === null ? "" : startTime(data.sides[span.side], span.begin)),
        ],
        isChosen: span === chosen,
        attributes: span.idle ? { class: "muted" } : undefined,
        choose: () => this.change({ span: span.key }),
      })),
    );
  }

  /** @param {ListedSpan} span */
  showChosen(span) {
    const { data } = this;
    const { begin, duration_ns, waker } = span;
    const facts = [`${duration(duration_ns)} ${span.kind}`, threadOf(span), span.state && `state ${span.state}`];
    const parts = [
      element("h2", { class: "name" }, titleOf(span)),
      element("p", { id: "span-facts" }, facts.filter(Boolean).join(" · ")),
    ];
    if (begin !== null) {
      parts.push(element("p", { id: "span-time" }, timeFlag(data.sides[span.side], begin, begin + duration_ns)));
      const button = element("button", { id: "span-graph", class: "button" }, "Show all threads at this time");
      const event = data.events.find((any) => any.is_wall_clock) ?? data.events.find((any) => any.is_off_cpu);
      const time = spellTime(data.sides[0], Math.max(begin, 0), begin + duration_ns);
      button.addEventListener("click", () => {
        this.change({ tab: "", threads: "", zoom: "", invertedZoom: "", time, ...(event && { event: event.name }) });
        byId("graph").focus();
      });
      parts.push(button);
    }
    parts.push(element("h3", {}, "Stack"), stackOf("span-stack", span));
    // A system call has no waker, but the wait within it has.
    const wait = this.all.find((other) => other.waker && isWithin(other, span));
    if (waker) {
      const who = waker.tid === null ? "an interrupt" : threadOf(waker);
      parts.push(element("h3", { id: "waker" }, `Woken by ${who}`), stackOf("waker-stack", waker));
    } else if (wait) {
      const button = element("button", { id: "span-wait", class: "button" }, "Show that wait and its waker");
      button.addEventListener("click", () => {
        this.change({ span: wait.key });
        byId("span-graph").focus();
      });
      parts.push(element("h3", {}, `Within it, a wait of ${duration(wait.duration_ns)}`), button);
    } else if (span.kind === "blocked") {
      parts.push(element("h3", { id: "waker" }, "No waker was recorded"));
    }
    byId("span").replaceChildren(...parts);
  }
}
