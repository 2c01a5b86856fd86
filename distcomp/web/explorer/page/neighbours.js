// What is near a word or a phrase by each model, how the phrase was read, and what could stand in it.
import { drawMap, marker } from "./map.js";
import { about, address, ask, cell, failure, figure, invitation, link, make, note, number, run } from "./parts.js";
import { rounded, section, sentence, sides, table, term, toLines, toTypedLines, wordLink, words } from "./parts.js";

const COLOURS = ["#0072b2", "#d55e00", "#b0508c", "#2f8fc4", "#a87400", "#6b3fa0"];
const [OBSERVED, SHARED, OWN] = ["#00805d", "#6b7580", "#1c242c"];
const MOST_SUBSTITUTED = 6;

export async function neighbours({ text, tree: given, other, space, relation, models }) {
  if (!text.trim()) return invitation("Type a word or a phrase as you would write it, or try one of these.");
  const asked = { text, tree: given, space, relation };
  const { notes, tree, trees, columns, map, examples } = await ask("neighbours", { ...asked, models });
  const [owners, looks] = [new Map(), new Map()];
  columns.forEach(({ name, neighbours = [] }, n) => {
    looks.set(name, { colour: name === "observed" ? OBSERVED : COLOURS[n % COLOURS.length], form: n + 1 });
    for (const [key] of neighbours) owners.set(key, [...(owners.get(key) ?? []), name]);
  });
  const isShared = (key) => owners.get(key).length > 1 && owners.get(key).includes("observed");
  const cards = columns.map(({ name, neighbours = [], problem, caveat, cosine, count }) => {
    const rows = neighbours.map(([key, value]) => [
      make("td", { className: isShared(key) ? "shared" : "" }, link(key, about("neighbours", trees[key]), { className: "key" })),
      cell(toSketch(trees[key])),
      figure(toLines(rounded(value, 2), trees[key])),
    ]);
    const seen = count && toTypedLines(`seen ${count > 1 ? `${number(count)} times` : "once"}`, asked);
    const fact = seen || (cosine && `${rounded(cosine, 2)} to observed`);
    const meaning = typeof tree !== "string" && name !== "observed" && run.terms[name];
    const style = { "--colour": looks.get(name).colour };
    return make("section", { style }, make("h2", {}, name), note(meaning), note(problem ?? caveat ?? fact), problem && seen && note(seen), table([], rows));
  });
  const [cosines, replacing] = await Promise.all([other.trim() && similarities({ ...asked, other }, models), substitutes(tree)]);
  return [
    note(notes.join(" · ")),
    typeof tree !== "string" && section("As it was read", make("div", { className: "tree" }, drawTree(tree))),
    cosines,
    make("div", { className: "columns" }, cards),
    [...owners.keys()].some(isShared) && note("Yellow marks the neighbours that a model shares with the observed phrase."),
    replacing,
    mapSection(map, owners, looks, trees),
    examples.length && section("In the corpus", examples.map(sentence), run.indexed && toTypedLines("All its sentences", asked)),
  ];
}

function toSketch(tree) {
  const key = typeof tree === "string" ? tree : tree[2];
  return run.indexed && link("sketch", about("sketch", key), { className: "aside", ariaLabel: `Sketch of ${key}` });
}

function drawTree(tree) {
  if (typeof tree === "string") return make("span", { className: "leaf" }, wordLink(tree));
  const [first, , second] = sides(tree);
  const label = make("span", { className: "label" }, run.indexed ? toLines(tree[0], tree) : term(tree[0]));
  return make("span", { className: "branch" }, label, make("span", { className: "sides" }, drawTree(first), drawTree(second)));
}

const leaves = (tree) => (typeof tree === "string" ? [tree] : [0, 2].flatMap((side) => leaves(sides(tree)[side])));

async function substitutes(tree) {
  if (!run.slots || typeof tree === "string") return null;
  const keys = [...new Set(leaves(tree))].slice(0, MOST_SUBSTITUTED);
  const replies = await Promise.all(keys.map((key) => ask("substitutes", { tree, word: `=${key}`, k: 8 }).catch((e) => e)));
  const rows = replies.map((reply, n) => [
    cell(make("strong", {}, keys[n])),
    cell(reply.error ?? words(reply.substitutes.map(({ key }) => key))),
  ]);
  return section("What could stand for each word here", table([], rows, "substitutes"));
}

function mapSection(map, owners, looks, trees) {
  const shared = { colour: SHARED, form: 0 };
  const points = map.map(([kind, label, x, y]) => {
    if (kind === "model") return { kind, label, x, y, ...looks.get(label), title: `The phrase's vector by ${label}` };
    const own = kind === "word" ? [] : owners.get(label);
    const look = own.length > 1 ? shared : (looks.get(own[0]) ?? { colour: OWN, form: 0 });
    const title = own.length ? `${label}: near by ${own.join(", ")}` : label;
    return { kind, label, x, y, ...look, title, href: address(about("neighbours", trees[label])) };
  });
  const entries = looks.size > 1 ? [...looks, ["in several lists", shared]] : [];
  const legend = entries.map(([name, look]) => make("span", {}, marker(look), name));
  const width = document.getElementById("answer").clientWidth - 34; // less the section's padding
  const large = looks.size > 1 ? " The large marks are the phrase's own vectors." : "";
  const warning = note(`The first two principal components, so distances are rough.${large}`);
  return section("Map", warning, make("p", { className: "legend note" }, legend), drawMap(points, width));
}

async function similarities(asked, models) {
  const names = [...(models.length ? models : ["add"]), "obs"];
  const replies = await Promise.all(names.map((model) => ask("similarity", { ...asked, model }).catch((e) => e)));
  const failed = replies.find((reply) => reply.error && !reply.abstains);
  const answered = replies.find((reply) => !reply.error);
  if (!answered) return failure(failed ?? replies[0], "other");
  const figures = replies.map(({ similarity, abstains }, n) => {
    const name = names[n] === "obs" ? "observed" : names[n];
    return `${name} ${Number.isFinite(similarity) ? rounded(similarity, 3) : abstains ? "abstains" : "failed"}`;
  });
  if (replies.at(-1).abstains) figures.pop();
  const line = make("p", {}, figures.join(" · "));
  return section(`Cosine with ${asked.other}`, line, note(answered.notes.join(" · ")), failed && failure(failed, "other"));
}
