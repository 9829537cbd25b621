// Short names for a list of functions, which still tell the functions apart.

const LONGEST_UNBROKEN = 26;

/** Without arguments, Rust's too, nor LLVM's hash, nor the return type that a C++ template's name begins with. @param {string} name */
export function bareName(name) {
  const bare = withoutArguments(name.replaceAll("::<", "<").replace(/ \[clone \.llvm\.\d+\]/, ""));
  return name.includes(">(") ? bare.replace(/^(?:(?!operator)[\w:*&]+ )+(?=\w)/, "") : bare;
}

/** The words at which a name parts from its namesakes. @param {string} name @param {string[]} others */
function differences(name, others) {
  const starts = new Set(
    others.map((other) => {
      let at = 0;
      while (at < name.length && name[at] === other[at]) at++;
      while (at > 0 && /\w/.test(name[at - 1])) at--;
      return at;
    }),
  );
  return [...starts]
    .sort((a, b) => a - b)
    .map((at) => /^\W*[\w: ]*[*&]*/.exec(name.slice(at))?.[0])
    .join("…");
}

/** Without the scopes of those words, if they can be spared. @param {string[]} group */
function hintsOf(group) {
  const hints = group.map((own) =>
    differences(
      own,
      group.filter((other) => other !== own),
    ),
  );
  const brief = hints.map((text) => text.replace(/\w+::/g, ""));
  return new Set(brief).size === group.length ? brief : hints;
}

/** @param {string[]} names All of the list. @returns {(name: string) => HTMLElement} */
export function labeller(names) {
  /** @type {Map<string, string[]>} */
  const namesakes = new Map();
  for (const name of new Set(names)) {
    const short = bareName(name);
    namesakes.set(short, [...(namesakes.get(short) ?? []), name]);
  }
  const hints = new Map([...namesakes].map(([short, group]) => [short, hintsOf(group)]));
  return (name) => {
    const short = bareName(name);
    const group = namesakes.get(short) ?? [];
    const scope = short.includes("::") ? short.slice(0, short.lastIndexOf("::") + 2) : "";
    const label = element("bdi", { class: "name", title: name });
    for (const part of scope.match(/.*?::/g) ?? []) label.append(element("span", {}, part), element("wbr", {}));
    const last = short.slice(scope.length);
    const words = last.length > LONGEST_UNBROKEN ? last.split(/(?<=[a-z\d]_)|(?<=[a-z])(?=[A-Z@])/) : [last];
    label.append(...words.flatMap((word) => [element("wbr", {}), word]).slice(1));
    if (group.length > 1 && short !== name)
      label.append(element("small", {}, ` …${hints.get(short)?.[group.indexOf(name)]}…`));
    return label;
  };
}
