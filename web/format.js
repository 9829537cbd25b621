// How numbers are spelled.

/** @param {number} value */
function grouped(value) {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} nanoseconds @param {number} digits */
function duration(nanoseconds, digits = 4) {
  const power = clamp(Math.floor(Math.log10(Math.abs(nanoseconds)) / 3), 0, 3);
  return `${Number((nanoseconds / 1000 ** power).toPrecision(digits))} ${["ns", "µs", "ms", "s"][power]}`;
}

/** @param {number} part @param {number} whole */
function ratio(part, whole) {
  return whole > 0 ? part / whole : 0;
}

/** @param {number} share */
function percent(share) {
  return share > 0 && share < 0.0001 ? `${(100 * share).toPrecision(1)}%` : `${(100 * share).toFixed(2)}%`;
}

/** @param {number} value @param {(size: number) => string} spell */
function signed(value, spell) {
  return (value > 0 ? "+" : value < 0 ? "−" : "") + spell(Math.abs(value));
}

/** Where a heading already names the weight. @param {number} value @param {EventData} event @param {Weight} weight */
function bareAmount(value, event, weight) {
  return weight === "period" && event.is_time ? duration(value) : grouped(value);
}

/** @param {number} value @param {EventData} event @param {Weight} weight */
function amount(value, event, weight) {
  if (weight === "samples" && event.is_wall_clock)
    return `${counted(value, "sample")} or wait${value === 1 ? "" : "s"}`;
  if (weight === "samples") return counted(value, event.is_off_cpu ? "wait" : "sample");
  return event.is_time ? duration(value) : `period ${grouped(value)}`;
}

/** @param {EventData} event @param {Weight} weight */
function weightName(event, weight) {
  if (weight === "samples") return event.is_off_cpu ? "Waits" : "Samples";
  return event.is_time ? "Time" : "Period";
}

/** @param {string} path */
function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Drops parameters, template arguments and outer scopes, as far as it must. @param {string} name @param {number} letters */
function shortened(name, letters) {
  if (name.length <= letters) return name;
  const scopes = withoutArguments(name).split("::");
  let dropped = "";
  while (scopes.length > 1 && scopes.join("::").length > letters) dropped = scopes.shift() ?? "";
  const short = scopes.join("::");
  const room = letters - short.length - "…::".length;
  if (dropped && scopes.length === 1 && room >= 4) return `${dropped.slice(0, room)}…::${short}`;
  return short.length > letters ? `${short.slice(0, letters - 1)}…` : short;
}

/** Brackets that do not follow a word stay, as in Go's `net.(*Conn).Read`. @param {string} name */
function withoutArguments(name) {
  let bare = "";
  let depth = 0;
  for (const letter of name.replaceAll("(anonymous namespace)::", "")) {
    const opens = letter === "(" || letter === "<";
    if (opens && (depth > 0 || (/(\w|\(\))$/.test(bare.slice(-2)) && !bare.endsWith("operator")))) depth++;
    else if (depth === 0) bare += letter;
    else if (letter === ")" || letter === ">") depth--;
  }
  return depth === 0 ? bare.replace(/ const$/, "") : name;
}
