// Turns the settings into all that the parts of the page show. A setting that names nothing in the page is ignored.

import { slicesAt } from "./clock.js";
import { Shape } from "./shape.js";

/** @typedef {import("./address.js").Settings} Settings */

export class Scene extends View {
  /** @param {Data} data @param {Choice} choice */
  constructor(data, choice) {
    super(data, choice);
    /** @type {Shape} */
    this.shape = new Shape(data, choice.event.trees[0], false, []);
    /** @type {Columns[]} By side. */
    this.shaped = [];
    this.isSearchValid = true;
  }

  get tree() {
    return this.shape.tree;
  }

  /** @param {number} side */
  nodesOf(side) {
    return this.shaped[side];
  }
}

/** Remembers its last result. @template T @returns {(key: unknown[], make: () => T) => T} */
export function lastResult() {
  /** @type {{key: unknown[], value: T} | undefined} */
  let last;
  return (key, make) => {
    if (!last?.key.every((part, at) => part === key[at])) last = { key, value: make() };
    return last.value;
  };
}

/** The settings that choose a function, or none. @param {Data} data @param {number | null} index */
export function naming({ functions }, index) {
  if (index === null || ["root", "pruned"].includes(functions[index].kind)) return { function: "", binary: "" };
  const { name, binary } = functions[index];
  return { function: name, binary: functions.find((any) => any.name === name) === functions[index] ? "" : binary };
}

/** @param {Data} data @returns {(settings: Settings) => Scene} */
export function sceneMaker(data) {
  /** @type {ReturnType<typeof lastResult<Scene>>} */
  const lastScene = lastResult();
  /** @type {ReturnType<typeof lastResult<Shape>>} */
  const lastShape = lastResult();
  return (settings) => {
    const event = data.events.find(({ name }) => name === settings.event) ?? data.events[0];
    const weight = settings.weight === "samples" ? "samples" : "period";
    const scene = lastScene([event, weight, settings.threads, settings.time], () => {
      const threads = threadChoices(data, event).find(({ key }) => key === settings.threads) ?? ALL_THREADS;
      return new Scene(data, { event, weight, threads, slices: slicesAt(data, event, settings.time) });
    });
    scene.isInverted = settings.inverted !== "";
    scene.comparesShares = settings.scale === "shares";
    scene.drawnSide = Number(scene.compares && settings.widths === "before");

    const direction = Number(scene.isInverted);
    scene.shape = lastShape([event, direction, settings.recursion, settings.fold], () => {
      const folded = settings.fold.split("\n").filter(Boolean);
      return new Shape(data, event.trees[direction], settings.recursion !== "", folded);
    });
    scene.shaped = scene.sides.map(({ nodes }) => scene.shape.sum(nodes[direction]));

    const chosen = data.functions.findIndex(
      ({ name, binary }) => name === settings.function && [binary, ""].includes(settings.binary),
    );
    scene.chosen = settings.function && chosen >= 0 ? chosen : null;
    scene.matches = null;
    scene.isSearchValid = true;
    try {
      if (settings.search.trim()) scene.matches = functionsMatching(data, settings.search.trim());
    } catch {
      scene.isSearchValid = false;
    }
    return scene;
  };
}
