// The chosen function's source lines and instructions.

import { functionRows } from "./functions.js";
import { Rows, barCell, cell, heading } from "./rows.js";

const MOST_FILES = 3;
const MOST_INSTRUCTIONS = 1000;
const NEIGHBOURS = 8;

/** @typedef {{file: string | null, line: number | null, text: string | null, period: number, share: number}} Place */
/** @typedef {Place & {total_period: number}} SourceLine */
/** @typedef {Place & {address: string | number, inlined?: {function: string, file: string | null, line: number | null}[]}} Instruction */
/**
 * @typedef {object} Listing A function of `annotate --json`.
 * @property {number} index
 * @property {string} function
 * @property {string} event
 * @property {number} samples
 * @property {number} period
 * @property {string[]} remarks
 * @property {{file: string, status: string}[]} files
 * @property {SourceLine[]} lines
 * @property {Instruction[]} instructions
 */

/** @param {{file: string | null, line: number | null}} place */
function where({ file, line }) {
  return file === null || line === null ? "" : `${fileName(file)}:${line}`;
}

/** Also if the instruction is inlined at the line. @param {Instruction} instruction @param {SourceLine} source */
function comesFrom(instruction, source) {
  return [instruction, ...(instruction.inlined ?? [])].some(
    ({ file, line }) => file === source.file && line === source.line,
  );
}

/** @param {number} share */
function shareCell(share) {
  return barCell(share > 0 ? percent(share) : "", share);
}

/** -1 if there are none. @param {Place[]} places @param {(at: number) => boolean} isWanted */
function hottest(places, isWanted) {
  return places.reduce((best, { period }, at) => (isWanted(at) && !(places[best]?.period >= period) ? at : best), -1);
}

/** @param {Listing["files"]} files @param {string} status @param {string} title */
function filesThatAre(files, status, title) {
  const names = files.filter((file) => file.status === status).map(({ file }) => fileName(file));
  const rest = names.length > MOST_FILES ? ` and ${names.length - MOST_FILES} more` : "";
  return names.length > 0 ? [`${title}: ${names.slice(0, MOST_FILES).join(", ")}${rest}.`] : [];
}

/** @param {Instruction[]} instructions */
function nearSamples(instructions) {
  return instructions.filter((_, at) =>
    instructions.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1).some(({ period }) => period > 0),
  );
}

/**
 * The share of each function's listings, which unlike its self includes what is inlined into it. Waits run no code, so
 * an event that is made of them gives way to a sampled one.
 * @param {View} view @param {Listing[]} listings @returns {import("./columns.js").Column}
 */
function listedColumn({ data, choice }, listings) {
  const coded = data.events.filter(({ name }) => listings.some((listing) => listing.event === name));
  const event =
    coded.find((any) => any === choice.event) ?? coded.find((any) => any.is_time) ?? coded[0] ?? choice.event;
  const whole = event.cells.reduce(
    (sum, cell) => sum + (data.lanes[cell.lane].side === 0 ? cell[choice.weight] : 0),
    0,
  );
  const shares = new Float64Array(data.functions.length);
  for (const listing of listings) {
    if (listing.event === event.name) shares[listing.index] += ratio(listing[choice.weight], whole);
  }
  return {
    title: event === choice.event ? "Share" : `Share of ${event.name}`,
    rank: (index) => shares[index],
    cell: (index) => barCell(percent(shares[index]), shares[index]),
  };
}

export class Code {
  /** @param {Data} data @param {(index: number) => void} choose */
  constructor(data, choose) {
    this.data = data;
    this.choose = choose;
    this.coded = new Rows("coded");
    this.lines = new Rows("lines");
    this.instructions = new Rows("instructions");
    /** @type {Promise<{functions: Listing[]}> | undefined} */
    this.loaded = undefined;
    this.shown = "";
  }

  /** @param {View} view */
  async show(view) {
    const { chosen, choice, compares } = view;
    const key = `${chosen} ${choice.event.name}`;
    if (key === this.shown && !byId("listing").hidden) return;
    const hadFocus = byId("code-tab").contains(document.activeElement);
    this.shown = key;
    if (!this.data.has_code) return this.say("This page holds no code. `perfmill flamegraph --code` puts it in.");
    this.say("Unpacking the code…");
    try {
      /** @type {{functions: Listing[]}} */
      const { functions } = await (this.loaded ??= inflated("code").json());
      if (key !== this.shown) return;
      const all = functions.filter(({ index }) => index === chosen);
      const event = all.find((listing) => listing.event === choice.event.name)?.event ?? all[0]?.event;
      const listings = all.filter((listing) => listing.event === event);
      if (listings.length > 0) this.showListing(listings, 0, compares);
      else this.offerFunctions(view, functions);
      const first = byId("code-tab").querySelector(':is(#listing, #coded-box):not([hidden]) [tabindex="0"]');
      if (hadFocus && first instanceof HTMLElement) first.focus();
    } catch (error) {
      this.say(`The code in this page is damaged: ${error}`);
    }
  }

  /** @param {View} view @param {Listing[]} listings All in the page. */
  offerFunctions(view, listings) {
    if (listings.length === 0) return this.say("The code of none of the functions was found.");
    this.say(
      view.chosen === null
        ? "Choose a function to see its source lines and instructions."
        : "This page holds no code of this function. It has that of the hottest ones whose code was found; inlined code is listed in its caller.",
    );
    const columns = [listedColumn(view, listings)];
    const indices = [...new Set(listings.map(({ index }) => index))]
      .filter((index) => view.data.functions[index] && (view.matches?.[index] ?? true))
      .sort((a, b) => columns[0].rank(b) - columns[0].rank(a));
    byId("coded-box").hidden = false;
    this.coded.show(
      [heading("number", columns[0].title), heading("function", "Functions with code")],
      functionRows(view, indices, columns, this.choose),
    );
  }

  /** @param {string} text */
  say(text) {
    byId("code-note").replaceChildren(...withCode(text));
    byId("listing").hidden = byId("coded-box").hidden = true;
  }

  /** @param {Listing[]} listings Of functions that share the name. @param {number} at @param {boolean} compares */
  showListing(listings, at, compares, isWhole = false) {
    const { instructions: all, event, samples, period, remarks, files } = listings[at];
    const lines = listings[at].lines.filter((line) => line.text !== null || line.period + line.total_period > 0);
    const instructions = isWhole || all.length <= MOST_INSTRUCTIONS ? all : nearSamples(all);
    byId("code-note").textContent = [
      `Shares of the ${counted(samples, "sample")} of ${event} in ${withoutArguments(listings[at].function)} itself, over all threads and times${compares ? " of the later recording" : ""}.`,
      ...remarks,
      ...filesThatAre(files, "missing", "Not found"),
      ...filesThatAre(files, "newer", "Newer than the binary"),
    ].join(" ");
    /** @param {string} title @param {number} next @param {boolean} isNextWhole */
    const offer = (title, next, isNextWhole) => {
      const button = element("button", { class: "button" }, title);
      button.addEventListener("click", () => {
        this.showListing(listings, next, compares, isNextWhole);
        (byId("code-note").querySelector("button") ?? this.instructions.setTabStop(this.instructions.at))?.focus();
      });
      byId("code-note").append(" ", button);
    };
    if (listings.length > 1) offer(`Listing ${at + 1} of ${listings.length}: next`, (at + 1) % listings.length, false);
    if (instructions.length < all.length) {
      byId("code-note").append(" Only the instructions near samples are listed.");
      offer(`Show all ${grouped(all.length)}`, at, true);
    }
    byId("listing").hidden = false;
    byId("coded-box").hidden = true;
    byId("lines-box").hidden = lines.length === 0;
    byId("instructions-box").hidden = instructions.length === 0;

    const chooseLine = (/** @type {number} */ chosen) => {
      const isOwn = (/** @type {number} */ row) => chosen >= 0 && comesFrom(instructions[row], lines[chosen]);
      lines.forEach((_, row) => this.lines.body.children[row].setAttribute("aria-selected", String(row === chosen)));
      instructions.forEach((_, row) =>
        this.instructions.body.children[row].setAttribute("aria-selected", String(isOwn(row))),
      );
      return hottest(instructions, isOwn);
    };
    this.lines.show(
      [
        heading("number", "Self"),
        heading("number", "With inlined"),
        heading("place", "Line"),
        heading("text", "Source"),
      ],
      lines.map((line, row) => ({
        key: row,
        cells: [
          shareCell(line.share),
          shareCell(ratio(line.total_period, period)),
          cell("place", where(line)),
          cell("text", line.text ?? ""),
        ],
        choose: () => this.instructions.reveal(chooseLine(row)),
      })),
    );
    this.instructions.show(
      [
        heading("number", "Self"),
        heading("place", "Address"),
        heading("text", "Instruction"),
        heading("place", "Line"),
      ],
      instructions.map((instruction, row) => ({
        key: row,
        cells: [
          shareCell(instruction.share),
          cell("place", instruction.address.toString(16).replace(/^0x/, "")),
          cell("text", instruction.text ?? ""),
          cell("place", [where(instruction), instruction.inlined?.[0]?.function].filter(Boolean).join(" in ")),
        ],
        choose: () => {
          const source = lines.findIndex(({ file, line }) => file === instruction.file && line === instruction.line);
          chooseLine(source);
          this.lines.reveal(source);
        },
      })),
    );
    this.lines.reveal(hottest(lines, () => true));
    this.instructions.reveal(hottest(instructions, () => true));
  }
}
