// The address after # holds the whole question, so that Back and bookmarks work.
// Text from the run or the user only ever becomes text nodes.
import { drawMap } from "./map.js";

const COLOURS = ["#0072b2", "#d55e00", "#cc79a7", "#56b4e9", "#e69f00", "#6b3fa0"];
const [OBSERVED_COLOUR, SHARED_COLOUR] = ["#009e73", "#8a949e"];
const FIELDS = ["text", "other", "space", "relation", "model"];
const PROMPTS = {
  neighbours: "a word or a phrase",
  idioms: "only phrases with this word (optional)",
  dimensions: "a word or a phrase; or nothing, to browse them all",
  search: "what to look for in the list",
};
const [PAGE, LONGEST_LIST] = [50, 8e6];
const $ = (id) => document.getElementById(id);
let run;
let latest = 0;

function make(name, properties, ...children) {
  const { style = {}, ...rest } = properties;
  const node = Object.assign(document.createElement(name), rest);
  for (const [key, value] of Object.entries(style)) node.style.setProperty(key, value);
  node.append(...children.flat().filter((child) => child));
  return node;
}

const note = (text) => text && make("p", { className: "note" }, text);
const section = (title, ...children) => make("section", {}, title && make("h2", {}, title), ...children);
const cell = (...children) => make("td", {}, ...children);
const figure = (text) => make("td", { className: "figure" }, text);
const link = (text, changes = { view: "neighbours", text, relation: "" }) =>
  make("a", { href: address(changes), dir: "auto" }, text);
const commas = (nodes) => nodes.flatMap((node, n) => (n ? [", ", node] : [node]));
const words = (keys) => commas(keys.map((key) => link(key)));
const sentence = (pieces) => make("p", { dir: "auto" }, pieces.map((p, n) => (n % 2 ? make("mark", {}, p) : p)));

function table(header, rows, className = "") {
  const isFigure = (n) => rows[0]?.[n].classList.contains("figure");
  const titles = header.map((title, n) => make("th", { className: isFigure(n) ? "figure" : "" }, title));
  const head = header.length && make("thead", {}, make("tr", {}, titles));
  return make("table", { className }, head, make("tbody", {}, rows.map((row) => make("tr", {}, row))));
}

function question() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const view = Object.hasOwn(PROMPTS, given.view) ? given.view : "neighbours";
  const space = Object.hasOwn(run.spaces, given.space) ? given.space : Object.keys(run.spaces)[0];
  const { models, shown, searcher } = run.spaces[view === "dimensions" && run.spaces.nnse ? "nnse" : space];
  return {
    view,
    space,
    text: given.text ?? "",
    other: given.other ?? "",
    relation: run.relations.includes(given.relation) ? given.relation : "",
    model: models.includes(given.model) ? given.model : view === "search" ? searcher : models[0],
    models: given.models?.split(",").filter((name) => models.includes(name)) ?? shown,
    choices: models,
    k: Math.min(Math.max(parseInt(given.k) || PAGE, 1), 20000),
  };
}

function address(changes) {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries({ k: "", ...changes })) {
    if (value) parts.set(key, value);
    else parts.delete(key);
  }
  return `#${parts}`;
}

async function ask(route, content) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  const reply = await fetch(`api/${route}`, { ...request, body: JSON.stringify(content) }).catch(() => {
    throw { error: "The explorer does not answer. Is `distcomp explore` still running?" };
  });
  if (!reply.ok) throw await reply.json();
  return reply.json();
}

function invitation(text) {
  const examples = run.suggestions.map((example) => link(example, { text: example }));
  return section("", make("p", {}, text), make("p", { className: "links" }, examples));
}

async function neighbours({ text, other, space, relation, models }) {
  if (!text.trim()) return [invitation("Type a word or a phrase as you would write it, or try one of these.")];
  const { notes, columns, map, examples } = await ask("neighbours", { text, space, relation, models });
  const [owners, colours] = [new Map(), new Map()];
  columns.forEach(({ name, neighbours = [] }, n) => {
    colours.set(name, name === "observed" ? OBSERVED_COLOUR : COLOURS[n % COLOURS.length]);
    for (const [key] of neighbours) owners.set(key, [...(owners.get(key) ?? []), name]);
  });
  const isShared = (key) => owners.get(key).length > 1 && owners.get(key).includes("observed");
  const cards = columns.map(({ name, neighbours, problem, caveat, cosine, count }) => {
    const rows = (neighbours ?? []).map(([key, value]) => [
      make("td", { className: isShared(key) ? "shared" : "" }, link(key)),
      figure(value.toFixed(2)),
    ]);
    const fact = count ? `seen ${count > 1 ? `${count.toLocaleString("en")} times` : "once"}` : cosine && `${cosine.toFixed(2)} to observed`;
    const style = { "--colour": colours.get(name) };
    return make("section", { style }, make("h2", {}, name), note(problem ?? caveat ?? fact), table([], rows));
  });
  const points = map.map(([kind, label, x, y]) => {
    if (kind === "model") return { kind, label, x, y, colour: colours.get(label) };
    const own = kind === "word" ? [] : owners.get(label);
    const colour = own.length > 1 ? SHARED_COLOUR : (colours.get(own[0]) ?? "#1c242c");
    return { kind, label, x, y, colour, href: link(label).hash };
  });
  const width = $("answer").clientWidth - 34; // less the section's padding
  const key = columns.length > 1 && "Diamonds are the phrase's vectors, and grey points are in several lists.";
  return [
    note(notes.join(" · ")),
    other.trim() && (await similarities({ text, other, space, relation }, models)),
    make("div", { className: "columns" }, cards),
    [...owners.keys()].some(isShared) && note("Yellow marks the neighbours that a model shares with the observed phrase."),
    section("Map", note(`The first two principal components, so distances are rough. ${key || ""}`), drawMap(points, width)),
    examples.length && section("In the corpus", examples.map(sentence)),
  ];
}

async function similarities(asked, models) {
  const names = [...(models.length ? models : ["add"]), "obs"];
  const replies = await Promise.all(names.map((model) => ask("similarity", { ...asked, model }).catch((e) => e)));
  if (replies.every((reply) => reply.error)) return failure(replies[0], "other");
  const figures = replies.map((reply, n) => `${names[n]} ${reply.similarity?.toFixed(3) ?? "abstains"}`);
  const observed = figures.pop().replace("obs", "observed");
  if (!replies.at(-1).error) figures.push(observed);
  const { notes } = replies.find((reply) => !reply.error);
  return section(`Cosine with ${asked.other}`, make("p", {}, figures.join(" · ")), note(notes.join(" · ")));
}

async function idioms({ text, space, relation, k }) {
  const found = (await ask("idioms", { text, space, relation, k })).idioms;
  const quoted = found.some(({ examples }) => examples.length);
  if (!found.length) return [section("", make("p", {}, "No observed phrase fits."))];
  const rows = found.map(({ phrase, relation, count, score, examples: [first, ...rest] }) => [
    cell(link(phrase, { view: "neighbours", text: phrase, relation })),
    cell(relation),
    figure(count.toLocaleString("en")),
    figure(score.toFixed(2)),
    cell(first && sentence(first), rest.length && make("details", {}, make("summary", {}, "more"), rest.map(sentence))),
  ]);
  return [
    note("The score says how much further a phrase is from the sum of its words than is usual at its frequency."),
    section("", table(["phrase", "relation", "count", "score", quoted ? "example" : ""], rows, "idioms"), more(found.length === k, k)),
  ];
}

const more = (wanted, k) => wanted && make("p", {}, link("Show more", { k: k + PAGE }));

async function dimensions({ text, model, relation, k }) {
  const found = await ask("dimensions", { text, model, relation, k });
  if (found.all) {
    const rows = found.all.map((top, number) => [figure(`${number}`), cell(words(top))]);
    const title = `The ${found.total.toLocaleString("en")} NNSE dimensions`;
    return [section(title, table(["", "top words"], rows), more(k < found.total, k))];
  }
  const weight = (value) =>
    make(
      "td",
      { className: "figure weight", style: { "--share": `${100 * Math.max(value, 0)}%` } },
      Math.abs(value) >= 0.005 && value.toFixed(2),
    );
  const rows = new Map(
    found.dimensions.map((d) => [d.number, () => [figure(`${d.number}`), cell(words(d.words)), ...d.weights.map(weight)]]),
  );
  const shown = (numbers) => table(["", "top words", ...found.columns], numbers.map((n) => rows.get(n)()), "weights");
  const groups = Object.entries({ "Strongest dimensions": found.strongest, ...found.changes });
  return [
    note(found.notes.join(" · ")),
    ...groups.map(([title, numbers]) => section(title, numbers.length ? shown(numbers) : note("None."))),
  ];
}

async function search({ text, space, model, k }) {
  if (!text.trim()) return [section("", make("p", {}, "Type what to look for. The list is ranked by meaning, not by spelling."))];
  const items = $("items").value;
  if (new Blob([JSON.stringify(items)]).size > LONGEST_LIST) throw { error: "The list is over 8 MB. Give it as --list." };
  const { matches, notes } = await ask("search", { text, space, model, k, items });
  const rows = matches.map(({ item, similarity }) => [cell(item.slice(0, 1000)), figure(similarity.toFixed(3))]);
  const shown = rows.length ? table(["item", "cosine"], rows) : "No item of the list has a known word.";
  return [note(notes.join(" · ")), section("", shown, more(rows.length === k, k))];
}

function failure({ error, word, near = [] }, field = "text") {
  const offers = near.map((spelling) => link(spelling, { [field]: question()[field].replace(word, () => spelling) }));
  const hint = offers.length && make("p", { className: "links" }, "Did you mean ", offers);
  return make("section", { className: "error", role: "alert" }, make("p", {}, error), hint);
}

function fillForm(asked) {
  const options = (names) => names.map((name) => new Option(name, name));
  $("space").replaceChildren(...options(Object.keys(run.spaces)));
  $("model").replaceChildren(...options(asked.choices));
  $("relation").replaceChildren(new Option(asked.view === "idioms" ? "all" : "likeliest", ""), ...options(run.relations));
  const box = (name) => make("input", { type: "checkbox", value: name, checked: asked.models.includes(name) });
  $("models").replaceChildren(...asked.choices.map((name) => make("label", {}, box(name), ` ${name}`)));
  for (const field of FIELDS) $(field).value = asked[field];
  $("text").placeholder = PROMPTS[asked.view];
  for (const node of document.querySelectorAll("[data-views]")) node.hidden = !node.dataset.views.includes(asked.view);
  for (const tab of document.querySelectorAll("nav a")) {
    const { view } = tab.dataset;
    const keepsText = view !== "idioms" && asked.view !== "idioms";
    tab.href = address({ view, relation: "", model: "", ...(!keepsText && { text: "" }) });
    tab.ariaCurrent = view === asked.view ? "page" : null;
  }
}

async function show() {
  const [asked, turn] = [question(), ++latest];
  fillForm(asked);
  $("answer").ariaBusy = "true";
  const answer = { neighbours, idioms, dimensions, search }[asked.view];
  const nodes = await answer(asked).catch((problem) => [failure(problem.error ? problem : { error: `${problem}` })]);
  if (turn !== latest) return;
  $("answer").replaceChildren(...nodes.filter((node) => node));
  $("answer").ariaBusy = "false";
}

function submit(event) {
  event.preventDefault();
  const shown = FIELDS.filter((field) => !$(field).closest("[hidden]"));
  const changes = Object.fromEntries(shown.map((field) => [field, $(field).value]));
  const ticked = [...$("models").querySelectorAll(":checked")].map((box) => box.value);
  // A relation belongs to the phrase that it was chosen for.
  const before = question();
  const isNewText = before.view !== "idioms" && before.text && changes.text !== before.text;
  if (isNewText && changes.relation === before.relation) changes.relation = "";
  const next = address({ ...changes, models: ticked.join(",") || "," });
  if (next !== location.hash) history.pushState(null, "", next);
  show();
}

run = await ask("run", {});
document.title = `${run.name} · distcomp`;
$("about").textContent = `${run.name}: ${run.words.toLocaleString("en")} words, ${run.phrases.toLocaleString("en")} phrases`;
$("items").placeholder = run.items
  ? `Searching the ${run.items.toLocaleString("en")} items of --list. Paste another list here, an item on each line.`
  : "Paste your list here, an item on each line: job titles, products, terms.";
$("form").addEventListener("submit", submit);
$("form").addEventListener("change", (event) => event.target.matches("select, [type=checkbox]") && submit(event));
addEventListener("hashchange", show);
show();
