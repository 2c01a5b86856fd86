// The address after # holds the whole question, so that Back and bookmarks work.
import { change } from "./change.js";
import { concordance } from "./concordance.js";
import { senses, sketch } from "./evidence.js";
import { frequency } from "./frequency.js";
import { wordHistory } from "./history.js";
import { keywords } from "./keywords.js";
import { dimensions, idioms, search } from "./lists.js";
import { neighbours } from "./neighbours.js";
import { MOST_ROWS, PAGE, address, ask, failure, make, narrowedTo, number, run } from "./parts.js";

const VIEWS = {
  neighbours: [neighbours, "a word or a phrase"],
  sketch: [sketch, "a word or a phrasal verb"],
  senses: [senses, "a word"],
  concordance: [concordance, "a word, a phrase, or a pattern: fight *"],
  frequency: [frequency, "a pattern (optional)"],
  keywords: [keywords, ""],
  change: [change, "a word or a phrase (optional)"],
  history: [wordHistory, "a word or a phrase"],
  idioms: [idioms, "a word to choose by, or a phrase to score (optional)"],
  dimensions: [dimensions, "a word or a phrase; or nothing, to browse them all"],
  search: [search, "what to look for in the list"],
};
const FIELDS = ["text", "other", "space", "relation", "model", "pos", "order", "size", "of", "words", "exact", "least", "number"];
const COMPARISONS = ["keywords", "change", "history"]; // which share a tab
const VIEWS_OF_PATTERNS = ["concordance", "frequency", "change", "history"];
const SIGNS_OF_A_PATTERN = /[*|]|\[\]|\[[^\]]*[="]/;
const $ = (id) => document.getElementById(id);
const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
let latest = 0;

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function question() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const view = Object.hasOwn(VIEWS, given.view) ? given.view : "neighbours";
  const space = Object.hasOwn(run.spaces, given.space) ? given.space : Object.keys(run.spaces)[0];
  const { models, shown } = run.spaces[view === "dimensions" && run.spaces.nnse ? "nnse" : space];
  const whole = (name) => Math.min(Math.max(parseInt(given[name]) || 0, 0), 1e12);
  const chosen = (name) => ([...$(name).options].find(({ value }) => value === given[name]) ?? $(name).options[0]).value;
  return {
    view,
    space,
    text: given.text ?? "",
    tree: parsed(given.tree),
    other: given.other ?? "",
    relation: run.relations.includes(given.relation) ? given.relation : "",
    model: models.includes(given.model) ? given.model : models[0],
    models: given.models?.split(",").filter((name) => models.includes(name)) ?? shown,
    choices: models,
    ...Object.fromEntries(["order", "pos", "of"].map((name) => [name, chosen(name)])),
    side: given.side === "dependent" ? "dependent" : "head",
    exact: given.exact === "1",
    item: given.item ?? "",
    by: given.by ?? "",
    ...Object.fromEntries(["a", "b", "among", "within"].map((name) => [name, given[name] ? (parsed(given[name]) ?? given[name]) : null])),
    size: Math.min(whole("size"), MOST_ROWS),
    k: Math.min(whole("k") || PAGE, MOST_ROWS),
    sense: given.sense ? whole("sense") : null,
    ...Object.fromEntries(["offset", "seed", "words", "least", "number"].map((name) => [name, whole(name)])),
  };
}

// Controls are replaced only when they change, since the one in use would lose the focus.
function offer(id, names, control) {
  if ($(id).dataset.names !== JSON.stringify(names)) $(id).replaceChildren(...names.map(control));
  $(id).dataset.names = JSON.stringify(names);
}

function fillForm(asked) {
  const option = (name) => make("option", { value: name, title: run.terms[name] ?? "" }, name);
  offer("space", Object.keys(run.spaces), option);
  offer("model", asked.choices, option);
  offer("relation", ["", ...run.relations], option);
  $("relation").options[0].text = asked.view === "idioms" ? "all" : "likeliest";
  offer("models", asked.choices, (name) => make("label", { title: run.terms[name] ?? "" }, make("input", { type: "checkbox", value: name }), ` ${name}`));
  for (const box of $("models").querySelectorAll("input")) box.checked = asked.models.includes(box.value);
  for (const control of FIELDS.map($)) {
    const value = asked[control.id] || "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== `${value}`) control.value = value;
  }
  $("text").placeholder = VIEWS[asked.view][1];
  for (const node of document.querySelectorAll("[data-views]")) node.hidden = !node.dataset.views.includes(asked.view);
  $("text").parentNode.hidden = asked.view === "keywords";
  $("words").parentNode.hidden ||= asked.view === "frequency" && Boolean(asked.text.trim()); // a pattern has its own length
  // Only a class that is in view, and that belongs to one word, goes along to another view.
  const keepsClass = !$("pos").parentNode.hidden && !Array.isArray(asked.tree) && !/\S\s+[^\s*]/.test(asked.text);
  for (const tab of document.querySelectorAll("nav a")) {
    const { needs } = tab.dataset;
    const view = tab.dataset.view === "keywords" && asked.text.trim() && asked.view !== "idioms" ? "change" : tab.dataset.view;
    const isPattern = SIGNS_OF_A_PATTERN.test(asked.text) && !VIEWS_OF_PATTERNS.includes(view);
    const cleared = (view === "idioms" || asked.view === "idioms" || isPattern) && { text: "", tree: "" };
    const head = Array.isArray(asked.tree) && ["sketch", "senses"].includes(view) && asked.tree.slice(1).findLast((side) => typeof side === "string" && side !== "*");
    const pos = keepsClass && !cleared ? asked.pos : "";
    tab.href = address({ view, relation: "", model: "", other: "", pos, side: "", item: "", within: "", ...cleared, ...(head && { text: head, tree: JSON.stringify(head) }) });
    tab.ariaCurrent = view === asked.view || [view, asked.view].every((each) => COMPARISONS.includes(each)) ? "page" : null;
    tab.hidden = Boolean(needs) && !run.indexed;
  }
  $("comparing").hidden ||= !run.indexed;
  for (const tab of document.querySelectorAll("[data-part]")) {
    const view = tab.dataset.part;
    tab.href = address({ view, ...(view === "keywords" && { text: "", tree: "" }) });
    tab.ariaCurrent = view === asked.view ? "page" : null;
  }
}

// A new question starts at the top. One that only changes the answer leaves the page where it is.
async function show(staying) {
  const [asked, turn, answer] = [question(), ++latest, $("answer")];
  const [top, hadFocus] = [staying ? scrollY : (history.state?.top ?? 0), answer.contains(document.activeElement)];
  fillForm(asked);
  answer.ariaBusy = "true";
  const failed = (problem) => [asked.within && narrowedTo(), failure(problem.error ? problem : { error: `${problem}` })];
  const nodes = await VIEWS[asked.view][0](asked, { go, refresh: () => show(true) }).catch(failed);
  if (turn !== latest) return;
  const place = staying ? scrollY : top;
  answer.replaceChildren(...nodes.filter((node) => node));
  if (hadFocus && document.activeElement === document.body) {
    ((staying && answer.querySelector(".in-place")) || answer).focus({ preventScroll: true });
  }
  scrollTo(0, place);
  answer.ariaBusy = "false";
}

function go(next, staying) {
  history.replaceState({ top: scrollY }, "");
  if (next !== location.hash) history.pushState(null, "", next);
  show(staying);
}

function submit(event) {
  event.preventDefault();
  const shown = FIELDS.filter((field) => !$(field).closest("[hidden]"));
  const changes = Object.fromEntries(shown.map((field) => [field, valueOf($(field))]));
  const ticked = [...$("models").querySelectorAll(":checked")].map((box) => box.value);
  // A relation, and exact keys, belong to the text that they were chosen for.
  const before = question();
  const isNewText = "text" in changes && changes.text !== before.text;
  const isNewlyExact = Boolean(changes.exact) && !before.exact;
  if (isNewText || isNewlyExact || (changes.relation ?? "") !== before.relation) {
    Object.assign(changes, { tree: "", side: "" });
    if (Array.isArray(before.tree) && changes.pos === before.pos) changes.pos = ""; // it was that of one of the tree's words
  }
  if (isNewText) changes.item = "";
  else changes.seed = before.seed; // so that one sample can be sorted in several ways
  if (isNewText && before.text && before.view !== "idioms" && changes.relation === before.relation) changes.relation = "";
  go(address({ ...changes, models: ticked.join(",") || "," }), true);
}

function follow(event) {
  const target = event.target.closest('a[href^="#"]');
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(target.getAttribute("href"), target.classList.contains("in-place"));
}

// The browser's own database holds more than its other stores do.
async function keepList() {
  const result = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));
  const opening = Object.assign(indexedDB.open("distcomp"), { onupgradeneeded: () => opening.result.createObjectStore("lists") });
  const database = await result(opening);
  const lists = () => database.transaction("lists", "readwrite").objectStore("lists");
  $("items").value ||= (await result(lists().get(run.name))) ?? "";
  $("items").addEventListener("input", () => lists().put($("items").value, run.name));
}

Object.assign(run, await ask("run", {}));
document.title = `${run.name} · distcomp`;
$("about").textContent = `${run.name}: ${number(run.words)} words, ${number(run.phrases)} phrases`;
$("items").placeholder = run.items
  ? `Searching the ${number(run.items)} items of --list. Paste another list here, an item on each line.`
  : "Paste your list here, an item on each line: job titles, products, terms.";
const named = Object.entries(run.spaces).flatMap(([space, { models }]) => [space, ...models]);
const explained = [...new Set([...named, ...run.relations, "observed", "cosine", "logDice"])].filter((name) => run.terms[name]);
$("key").lastChild.append(...explained.flatMap((name) => [make("dt", {}, name), make("dd", {}, run.terms[name])]));
$("form").addEventListener("submit", submit);
$("form").addEventListener("change", (event) => event.target.matches("select, [type=checkbox], [type=number]") && submit(event));
document.addEventListener("click", follow);
history.scrollRestoration = "manual";
addEventListener("popstate", () => show(false));
await keepList().catch(() => {}); // a browser may refuse to store anything
show(false);
