// The columns of numbers that the tables share.

import { barCell, cell } from "./rows.js";

/** @typedef {(side: number, item: number) => number} Measure Of a function or a node. */
/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: number) => number} rank
 * @property {(item: number) => HTMLElement} cell
 */

/** @param {View} view @param {string} title @param {Measure} measure @returns {Column} */
export function shareColumn(view, title, measure, bound = "", side = 0) {
  return {
    title,
    rank: (item) => measure(side, item),
    cell(item) {
      const share = ratio(measure(side, item), view.sides[side].whole);
      const made = barCell(bound + percent(share), share);
      made.title = bound + view.amount(measure(side, item));
      return made;
    },
  };
}

/** @param {View} view @param {string} title @param {Measure} measure @returns {Column} */
export function amountColumn({ choice }, title, measure, bound = "", side = 0) {
  return {
    title,
    rank: (item) => measure(side, item),
    cell: (item) => cell("number", bound + bareAmount(measure(side, item), choice.event, choice.weight)),
  };
}

/** @param {View} view @param {Measure} measure @returns {Column[]} */
export function beforeAndAfter(view, measure, bound = "") {
  const column = view.comparesShares ? shareColumn : amountColumn;
  return [column(view, "Before", measure, bound, 1), column(view, "After", measure, bound, 0)];
}

/**
 * @param {View} view @param {string} title @param {Measure} measure
 * @param {(after: number, before: number) => [number, string]} describe Gives the rank and the text.
 * @returns {Column}
 */
function comparedColumn(view, title, measure, describe) {
  const compared = (/** @type {number} */ item) => view.compared((side) => measure(side, item));
  return {
    title,
    rank: (item) => describe(compared(item)[0], compared(item)[1])[0],
    cell(item) {
      const [after, before] = compared(item);
      const trend = view.isUnchanged((side) => measure(side, item)) ? "same" : after > before ? "grew" : "shrank";
      return cell(`number ${trend}`, describe(after, before)[1]);
    },
  };
}

/** @param {View} view @param {string} title @param {Measure} measure */
export function changeColumn(view, title, measure) {
  return comparedColumn(view, title, measure, (after, before) => [
    Math.abs(after - before),
    view.spellChange(after - before),
  ]);
}

/**
 * Ranks by the change, weighted by how large a part of the item it is. So the function that changed comes before
 * `main`, which only inherits the change, and before small ones whose ratio is chance.
 * @param {View} view @param {Measure} measure
 */
export function ratioColumn(view, measure) {
  return comparedColumn(view, "Ratio", measure, (after, before) => [
    ratio((after - before) ** 2, after + before),
    before > 0 && after > 0 ? `${(after / before).toFixed(2)}×` : after > 0 ? "new" : before > 0 ? "gone" : "",
  ]);
}
