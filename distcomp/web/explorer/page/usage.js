// How some documents use a word: its count, neighbours, collocates and sentences. Each count leads to its lines.
import { quotation } from "./kwic.js";
import { UNNARROWED, cell, counted, link, make, number, rounded, run, table, toLines, wordLink, words } from "./parts.js";

const SMALLEST_SHOWN = 0.001; // p or q

export const sideTitle = ({ letter, name }) => [make("span", { className: "letter" }, letter), " ", make("bdi", {}, name)];
export const sideCard = (side, ...children) => make("section", { style: { "--colour": side.colour } }, make("h2", {}, sideTitle(side)), ...children);

// The route for a text wants a key or words, and not the tree that another view may have left.
export const wordAsked = ({ text, tree, pos }) => ({ text, tree: typeof tree === "string" ? tree : null, pos: pos || null });

// `name` is "p" or "q".
export function verdict(row, name) {
  if (row.score === null) return "no score";
  const value = row[name];
  const test = value === null ? `too few documents for a ${name}` : value < SMALLEST_SHOWN ? `${name} < ${SMALLEST_SHOWN}` : `${name} = ${value.toFixed(3)}`;
  return `score ${rounded(row.score, 1)} · ${test}`;
}

// A word is { key, pos }, or without a key { text, pos }, which is searched for as it was typed.
export function occurrences({ count, documents }, { key, text, pos }, within) {
  if (!count) return "does not occur";
  const [label, narrowing] = [counted(count, "time"), { pos, within: JSON.stringify(within) }];
  const asTyped = { ...UNNARROWED, view: "concordance", text, tree: "", ...narrowing };
  return [key ? toLines(label, key, narrowing) : link(label, asTyped, { className: "lines" }), ` in ${counted(documents, "document")}`];
}

// `within` and `rivals` are the documents of a collocate's two counts. A phrase has no pattern for those lines, so it shows no counts.
function collocate({ relation, role, collocate: partner, count, other_count }, { key, pos }, within, rivals) {
  const pair = role === "head" ? [relation, partner, key] : [relation, key, partner];
  const lines = (total, documents) => (total ? toLines(number(total), pair, { pos, side: pos && role, within: JSON.stringify(documents) }) : "0");
  const counts = key && [" ", lines(count, within), ":", lines(other_count, rivals)];
  return make("span", { className: "collocate", title: run.terms[relation] ?? "" }, wordLink(partner), " ", make("span", { className: "note" }, `(${relation}`, counts, ")"));
}

export function evidence({ neighbours, collocates, examples }, word, within, rivals) {
  const facts = Object.entries({ like: words(neighbours), with: collocates.map((row) => [collocate(row, word, within, rivals), " "]) });
  const rows = facts.filter(([, nodes]) => nodes.length).map(([name, nodes]) => [make("td", { className: "note" }, name), cell(nodes)]);
  return [rows.length && table([], rows, "facts"), examples.map(quotation)];
}
