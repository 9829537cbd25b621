// The tree as it is shown: with recursion collapsed and binaries folded away, and with a lasting name for each node.

export const KERNEL = "kernel";

/** By function, what it is folded away with: its binary, or the kernel with its modules. @param {Data} data */
export function foldKeys({ functions }) {
  const ofKernel = new Set(functions.filter(({ kind }) => kind === "kernel").map(({ binary }) => binary));
  return functions.map(({ name, binary, kind }) => {
    const isKernel = binary ? ofKernel.has(binary) || binary.startsWith("[kernel") : name === "[unknown in the kernel]";
    return isKernel || kind === "kernel" ? KERNEL : binary;
  });
}

/** @param {number} hash @param {number} value */
function mixed(hash, value) {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export class Shape {
  /** @param {Data} data @param {Tree} source @param {boolean} collapsesRecursion @param {string[]} folded */
  constructor(data, source, collapsesRecursion, folded) {
    this.data = data;
    this.tree = source;
    /** @type {Uint32Array | null} For each node of the source, the node that it has become. */
    this.places = null;
    /** @type {Int32Array | null} */
    this.hashes = null;
    if (collapsesRecursion || folded.length > 0) this.merge(source, collapsesRecursion, folded);
  }

  /** @param {Tree} source @param {boolean} collapsesRecursion @param {string[]} folded */
  merge(source, collapsesRecursion, folded) {
    const isFolded = foldKeys(this.data).map((key) => folded.includes(key));
    const tree = (this.tree = { ...source, parents: [0], frames: [source.frames[0]] });
    const places = (this.places = new Uint32Array(source.parents.length));
    /** @type {Map<number, number>} */
    const known = new Map();
    for (let node = 1; node < places.length; node++) {
      const parent = places[source.parents[node]];
      const index = functionAt(source, node);
      let earlier = collapsesRecursion && this.data.functions[index].kind !== "pruned" ? parent : 0;
      while (earlier > 0 && functionAt(tree, earlier) !== index) earlier = tree.parents[earlier];
      const key = parent * 2 * isFolded.length + source.frames[node];
      const place = isFolded[index] ? parent : earlier || known.get(key);
      places[node] = place ?? tree.parents.length;
      if (place !== undefined) continue;
      known.set(key, places[node]);
      tree.parents.push(parent);
      tree.frames.push(source.frames[node]);
    }
  }

  /** @param {Columns} columns Of the source's nodes. @returns {Columns} */
  sum(columns) {
    if (!this.places) return columns;
    const { parents } = this.tree;
    const self = new Float64Array(parents.length);
    this.places.forEach((place, node) => (self[place] += columns.self[node]));
    const total = self.slice();
    for (let node = parents.length - 1; node > 0; node--) total[parents[node]] += total[node];
    return { self, total };
  }

  /** Of the names on each node's path, so a path has the same hash in every event. */
  pathHashes() {
    if (this.hashes) return this.hashes;
    const ofFunctions = this.data.functions.map(({ name, binary }) => {
      const text = `${name} ${fileName(binary)}`;
      let hash = 1;
      for (let at = 0; at < text.length; at++) hash = mixed(hash, text.charCodeAt(at));
      return hash;
    });
    const { parents, frames } = this.tree;
    const hashes = (this.hashes = new Int32Array(parents.length));
    for (let node = 1; node < parents.length; node++) {
      hashes[node] = mixed(mixed(hashes[parents[node]], 1 + (frames[node] % 2)), ofFunctions[frames[node] >> 1]);
    }
    return hashes;
  }

  /** @param {number} node */
  nameOf(node) {
    return node === 0 ? "" : (this.pathHashes()[node] >>> 0).toString(36);
  }

  /** The root, if there is no such node. @param {string} name */
  nodeNamed(name) {
    return name ? Math.max(0, this.pathHashes().indexOf(parseInt(name, 36) | 0)) : 0;
  }
}
