// A table whose rows are chosen with the pointer or the keys. It is one stop of the Tab key.

/**
 * @typedef {object} Row
 * @property {string | number} key The row with this key keeps the focus when the table is filled anew.
 * @property {HTMLElement[]} cells
 * @property {() => void} choose
 * @property {boolean} [isChosen]
 * @property {Record<string, string>} [attributes]
 * @property {(key: string) => boolean} [takeKey]
 */

/** @param {string} kind Its classes. @param {(Node | string)[]} content */
export function cell(kind, ...content) {
  return element("td", { class: kind }, ...content);
}

/** @param {string} kind Its classes. @param {Node | string} title */
export function heading(kind, title) {
  return element("th", { scope: "col", class: kind }, title);
}

/** A number on a bar. @param {string} text @param {number} share */
export function barCell(text, share) {
  const made = cell("number", text);
  made.style.setProperty("--share", `${100 * share}%`);
  return made;
}

export class Rows {
  /** @param {string} id Of an empty table. */
  constructor(id) {
    this.table = byId(id);
    this.head = element("tr", {});
    this.body = element("tbody", {});
    this.table.append(element("thead", {}, this.head), this.body);
    /** @type {Row[]} */
    this.rows = [];
    this.at = 0;
    this.body.addEventListener("click", ({ target }) => {
      const line = /** @type {Element} */ (target).closest("tr");
      if (!line) return;
      this.moveTo(line.sectionRowIndex);
      this.rows[this.at].choose();
    });
    onKey(this.body, ({ key }) => this.takeKey(key));
  }

  /** @param {string} key */
  takeKey(key) {
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15, Home: -Infinity, End: Infinity }[key];
    if (step) this.moveTo(this.at + step);
    else if (key === "Enter" || key === " ") this.rows[this.at].choose();
    else return this.rows[this.at].takeKey?.(key) ?? false;
    return true;
  }

  /** @param {number} at @returns {HTMLElement | undefined} */
  setTabStop(at) {
    this.body.children[this.at]?.setAttribute("tabindex", "-1");
    this.at = clamp(at, 0, this.rows.length - 1);
    const line = /** @type {HTMLElement | undefined} */ (this.body.children[this.at]);
    line?.setAttribute("tabindex", "0");
    return line;
  }

  /** @param {number} at */
  moveTo(at) {
    const line = this.setTabStop(at);
    line?.focus({ preventScroll: true });
    (line?.querySelector(".name") ?? line)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Scrolls the table's own box, and leaves the page and the focus alone. @param {number} at */
  reveal(at) {
    const line = at >= 0 && this.setTabStop(at);
    const box = this.table.closest(".scrolls");
    if (!line || !box) return;
    const [inner, outer] = [line.querySelector(".name") ?? line, box].map((any) => any.getBoundingClientRect());
    if (inner.top < outer.top + 30 || inner.bottom > outer.bottom)
      box.scrollTop += inner.top - outer.top - outer.height / 3;
    if (inner.left > outer.left + 0.7 * outer.width) box.scrollLeft += inner.left - outer.left - outer.width / 2;
  }

  /** For when the next rows are of something else. */
  rewind() {
    this.rows = [];
    this.table.closest(".scrolls")?.scrollTo(0, 0);
  }

  /** @param {HTMLElement[]} headings @param {Row[]} rows */
  show(headings, rows) {
    const focused = this.table.contains(document.activeElement) ? document.activeElement : null;
    const key = this.rows[this.at]?.key;
    this.rows = rows;
    this.head.replaceChildren(...headings);
    this.body.replaceChildren();
    for (const { cells, isChosen, attributes } of rows) {
      this.body.append(element("tr", { tabindex: "-1", "aria-selected": String(!!isChosen), ...attributes }, ...cells));
    }
    const line = this.setTabStop(rows.findIndex((row) => row.key === key));
    if (focused) (focused.id ? document.getElementById(focused.id) : line)?.focus({ preventScroll: true });
  }
}
