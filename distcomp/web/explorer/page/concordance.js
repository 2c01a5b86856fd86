// The lines of a pattern, or of one row of frequencies: a page of them all, or a sample.
import { keywordsInContext } from "./kwic.js";
import { MOST_ROWS, PAGE, ask, counted, csvButton, invitation, link, make, narrowedTo, note, number, section } from "./parts.js";

const SORTS = ["left", "right", "match"];

// The page has one control for both: "left" sorts all the lines, and "random-left" sorts a sample.
function ordering(choice, seed) {
  const parts = choice.split("-");
  const sort = SORTS.includes(parts.at(-1)) ? parts.pop() : null;
  const order = parts[0] ?? "corpus";
  return { order, sort, seed: order === "random" ? seed : null };
}

function pageLinks(offset, size, total) {
  const last = size * Math.floor((total - 1) / size);
  const earlier = offset > 0 && [link("First", { offset: 0 }), link("Earlier", { offset: Math.max(0, Math.min(offset - size, last)) })];
  const later = offset + size < total && [link("Later", { offset: offset + size }), link("Last", { offset: last })];
  return [earlier, later];
}

async function csvRows(asked) {
  const { lines } = await ask("concordance", asked);
  const names = [...new Set(lines.flatMap(({ fields }) => fields.map(([name]) => name)))];
  const rows = lines.map(({ pieces, file, document, title, fields }) => {
    const values = new Map(fields);
    return [pieces[0], pieces.slice(1, -1).join(""), pieces.at(-1), file, document, title, ...names.map((name) => values.get(name))];
  });
  const columns = ["left", "match", "right", "file", "document", "title"];
  return [[...columns, ...names.map((name) => (columns.includes(name) ? `metadata.${name}` : name))], ...rows];
}

export async function concordance({ text, tree, relation, exact, pos, side, item, of, words, order, seed, offset, size, within }) {
  if (!text.trim() && !item) return invitation("Type a word, a phrase, or a pattern such as “fight *” or “secur*”.");
  const row = item && { item, of: of || null, words: words || null };
  const asked = { text, tree, relation, exact, pos: pos || null, side, within: within ?? {}, ...row, ...ordering(order, seed), k: size || PAGE };
  const isSample = asked.order === "random";
  const { lines, total, notes, within: documents } = await ask("concordance", { ...asked, offset: isSample ? 0 : offset });
  const remarks = [documents && narrowedTo(documents), note(notes.join(" · "))];
  if (!total) return [...remarks, section("", make("p", {}, `${documents ? "These documents have" : "The corpus has"} no such sentence.`))];
  const onward = () => (isSample ? link("Another sample", { seed: seed + 1 }) : pageLinks(offset, asked.k, total));
  const links = (...more) => make("p", { className: "links" }, onward(), ...more);
  if (!lines.length) return [...remarks, section("", make("p", {}, `There are only ${counted(total, "line")}.`), links())];

  const ofItem = item && [" for “", make("bdi", {}, item), "”"];
  const title = isSample
    ? [`A sample of ${number(lines.length)} of ${counted(total, "line")}`, ofItem, `, with seed ${seed}`]
    : [`Lines ${number(offset + 1)} to ${number(offset + lines.length)} of ${number(total)}`, ofItem];
  const saved = isSample ? "the sample" : total > MOST_ROWS ? `the first ${number(MOST_ROWS)}` : "all";
  const save = csvButton(`Save ${saved} as CSV`, "concordance.csv", () => csvRows(isSample ? asked : { ...asked, k: MOST_ROWS }));
  const widen = item && text.trim() && link("All the pattern's lines", { item: "" });
  const bar = make("div", { className: "bar" }, make("h2", {}, title), links(widen, save));
  return [...remarks, section("", bar, keywordsInContext(lines), links())];
}
