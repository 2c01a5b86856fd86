// What the views are made of. Text from the run or the user only ever becomes text nodes.
export const [PAGE, MOST_ROWS] = [50, 20000];
export const run = {};
const BELONGS_TO_AN_ANSWER = { k: "", offset: "", sense: "", seed: "" };
// These narrow a search, so a count that leads to its lines must not carry on the last one's.
export const UNNARROWED = { relation: "", exact: "", pos: "", side: "", item: "", within: "" };

export function make(name, properties, ...children) {
  const { style = {}, ...rest } = properties;
  const node = Object.assign(document.createElement(name), rest);
  for (const [key, value] of Object.entries(style)) node.style.setProperty(key, value);
  node.append(...children.flat(3).filter((child) => child));
  return node;
}

export const note = (text) => text && make("p", { className: "note" }, text);
export const section = (title, ...children) => make("section", {}, title && make("h2", {}, title), ...children);
export const cell = (...children) => make("td", {}, ...children);
export const figure = (...children) => make("td", { className: "figure" }, ...children);
export const number = (count) => count.toLocaleString("en");
// Rounded twice, since toFixed alone can give -0.0.
export const rounded = (value, digits) => Number(value.toFixed(digits)).toFixed(digits);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const shownValue = (value) => value ?? "(missing)";
export const sizeOf = ({ documents, tokens }) => `${counted(documents, "document")}, ${counted(tokens, "token")}`;
export const warnings = (texts) => texts.length && make("div", { className: "notice warning", role: "status" }, texts.map((text) => make("p", {}, text)));
export const commas = (nodes) => nodes.flatMap((node, n) => (n ? [", ", node] : [node]));
export const marked = (pieces) => pieces.map((piece, n) => (n % 2 ? make("mark", {}, piece) : piece));
export const sentence = (pieces) => make("p", { dir: "auto" }, marked(pieces));
export const term = (name) => (run.terms[name] ? make("abbr", { title: run.terms[name] }, name) : name);

export function table(header, rows, className = "") {
  const isFigure = (n) => rows[0]?.[n].classList.contains("figure");
  const titles = header.map((title, n) => make("th", { className: isFigure(n) ? "figure" : "" }, term(title)));
  const head = header.length && make("thead", {}, make("tr", {}, titles));
  return make("table", { className }, head, make("tbody", {}, rows.map((row) => make("tr", {}, row))));
}

export function address(changes) {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries({ ...BELONGS_TO_AN_ANSWER, ...changes })) {
    if (value) parts.set(key, value);
    else parts.delete(key);
  }
  return `#${parts}`;
}

export const link = (text, changes, more = {}) => make("a", { href: address(changes), dir: "auto", ...more }, text);
// It adds to the answer, so the page stays where it is.
export const inPlace = (text, changes) => link(text, changes, { className: "in-place" });
export const more = (wanted, k, step = PAGE) => wanted && make("p", {}, inPlace("Show more", { k: k + step }));

// A tree's two sides as they are typed, with the preposition between them if it has one.
export function sides([name, dependent, head]) {
  if (!run.links.includes(name)) return [head, name, dependent];
  return run.head_first.includes(name) ? [head, "", dependent] : [dependent, "", head];
}

export const textOf = (tree) => (typeof tree === "string" ? tree : sides(tree).filter((side) => side).map(textOf).join(" "));

// The keys travel with the text, so that they are not read again and taken for others.
export const about = (view, tree) => ({ view, text: textOf(tree), tree: JSON.stringify(tree), ...UNNARROWED, other: "" });
export const wordLink = (key) => link(key, about(run.indexed ? "sketch" : "neighbours", key));
export const words = (keys) => commas(keys.map(wordLink));
export function toLines(text, tree, narrowing = {}) {
  const changes = { ...about("concordance", tree), ...narrowing };
  return run.indexed ? link(text, changes, { className: "lines", title: `Sentences with “${textOf(tree)}”` }) : text;
}
// The lines of a text as it was typed, which may be more or fewer than those of its tree.
export const toTypedLines = (label, { text, tree, relation }) => {
  if (tree) return toLines(label, tree);
  const changes = { view: "concordance", text, tree: "", ...UNNARROWED, relation, other: "" };
  return run.indexed ? link(label, changes, { className: "lines", title: `Sentences with “${text}”` }) : label;
};

export async function ask(route, content) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  const reply = await fetch(`api/${route}`, { ...request, body: JSON.stringify(content) }).catch(() => {
    throw { error: "The explorer does not answer. Is `distcomp explore` still running?" };
  });
  if (!reply.ok) throw await reply.json();
  return reply.json();
}

export function invitation(text, examples = run.suggestions) {
  const links = examples.map((example) => link(example, { text: example, tree: "" }));
  return [section("", make("p", {}, text), make("p", { className: "links" }, links))];
}

// An answer about some of the documents says so, and offers all. `size` is lacking if they could not be chosen.
export function narrowedTo(size) {
  const which = size ? ["Only ", make("strong", { dir: "auto" }, size.name), `: ${sizeOf(size)}. `] : "Only some documents are searched. ";
  return make("div", { className: "notice narrowed" }, make("p", {}, which, link("Search all documents", { within: "" })));
}

// A terminal has a caret under the fault of a pattern, which would slip in a proportional font.
function withPlace(error) {
  const [, problem, pattern, indent] = error.match(/^(.*)\n {2}([^\n]*)\n {2}( *)\^$/s) ?? [];
  if (!problem) return make("p", {}, error);
  const [letters, place] = [[...pattern], indent.length];
  const pieces = [letters.slice(0, place).join(""), letters[place] ?? " ", letters.slice(place + 1).join("")];
  return [make("p", {}, problem), make("pre", {}, marked(pieces))];
}

export function failure({ error, word, near = [] }, field = "text") {
  const typed = new URLSearchParams(location.hash.slice(1)).get(field) ?? "";
  const offers = near.map((spelling) => link(spelling, { [field]: typed.replace(word, () => spelling), tree: "" }));
  const hint = offers.length && make("p", { className: "links" }, "Did you mean ", offers);
  return make("section", { className: "error", role: "alert" }, withPlace(error), hint);
}

// The rows are fetched only when they are wanted. A spreadsheet must not take a cell for a formula.
export function csvButton(label, name, fetchRows) {
  const quoted = (value) => `"${`${value ?? ""}`.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const save = (rows) => {
    const text = rows.map((row) => row.map(quoted).join(",")).join("\r\n");
    make("a", { href: URL.createObjectURL(new Blob([`\ufeff${text}\r\n`])), download: name }).click();
  };
  const onclick = ({ target }) => fetchRows().then(save, (problem) => target.parentNode.after(failure(problem)));
  return make("button", { type: "button", className: "quiet", onclick }, label);
}
