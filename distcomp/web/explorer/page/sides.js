// The panel above a comparison: its two sides, or the field of a history. It outlasts the answers, so it keeps the focus.
import { chooser, menu, usualChoices } from "./choosers.js";
import { address, ask, make, note, section, sizeOf } from "./parts.js";

export const SIDES = [{ letter: "A", colour: "#0072b2" }, { letter: "B", colour: "#d55e00" }];
const panel = document.getElementById("sides");
let [offered, drawn, latest] = [null, "", 0];

function howToAddFields(problem) {
  const command = make("code", {}, "distcomp run -o RUN --metadata TABLE");
  const advice = " adds fields such as a year or a party from a spreadsheet, and rebuilds no vectors. Then start the explorer again.";
  return section("", make("p", {}, `${problem} `, command, advice));
}

// An address may be mistyped, or be that of another run. Nothing in it is passed over in silence.
function isUsable(choices, fields) {
  const isChoice = (choice) => fields.some(({ name }) => name === choice?.field) && Array.isArray(choice.values ?? []);
  return choices === null || (Array.isArray(choices) && choices.every(isChoice));
}

function stateOf(asked, fields) {
  const { a, b, among } = asked;
  const grouping = fields.filter(({ has_history }) => has_history);
  if (![a, b, among].every((choices) => isUsable(choices, fields)) || (asked.by && !grouping.some(({ name }) => name === asked.by))) return null;
  const first = a?.length ? a : usualChoices(fields[0], 0);
  const by = asked.by || (grouping.find(({ name }) => name === first[0].field) ?? grouping[0])?.name;
  return { a: first, b: b ?? (a ? [] : usualChoices(fields[0], 1)), among: among ?? [], by };
}

// The documents of each side, as a concordance takes them. One that both choose is only in A.
const narrowings = ({ a, b }) => [{ where: a }, { where: b, without: a }];

async function sideCards(state, fields, changed, redraw) {
  const cards = [state.a, state.b].map(async (choices, side) => {
    const reshaped = (formerField) => {
      // B follows A to another field, since the two are nearly always told apart by the same one.
      if (!side && formerField && state.a.length === 1 && state.b.length && state.b.every(({ field }) => field === formerField)) {
        state.b = usualChoices(fields.find(({ name }) => name === state.a[0].field), 1);
      }
      redraw();
    };
    const onchange = ({ target }) => {
      const field = fields.find(({ name }) => name === state.a[0].field);
      state.b = target.checked ? [] : usualChoices(field, field.ends.length - 1);
      redraw();
    };
    const others = side && make("label", { className: "others" }, make("input", { type: "checkbox", checked: !choices.length, onchange }), " all others");
    const controls = choices.length && (await chooser(choices, { fields, fewest: 1, changed, reshaped }));
    const title = make("div", { className: "bar" }, make("h2", {}, `Side ${SIDES[side].letter}`), others);
    return make("section", { style: { "--colour": SIDES[side].colour } }, title, controls, make("p", { className: "note size" }));
  });
  return make("div", { className: "columns pair" }, await Promise.all(cards));
}

async function historyCard(state, fields, changed, redraw) {
  const names = fields.filter(({ has_history }) => has_history).map(({ name }) => [name, name]);
  const choose = (name) => {
    state.by = name;
    changed();
  };
  const by = make("label", {}, "History by ", menu("History by", names, state.by, choose), state.among.length ? " in the documents whose" : " in all documents");
  const controls = await chooser(state.among, { fields, fewest: 0, changed, reshaped: redraw });
  return section("", make("div", { className: "choice" }, by), controls, make("p", { className: "note size" }));
}

async function draw(state, isHistory, fields, go) {
  const report = (isStillDrawn) => {
    drawn = isStillDrawn ? JSON.stringify([isHistory, state]) : "";
    const [a, b, among] = [state.a, state.b, state.among].map((choices) => JSON.stringify(choices));
    go(address(isHistory ? { by: state.by, among } : { a, b }), true);
  };
  const [changed, redraw] = [() => report(true), () => report(false)];
  const hint = fields.every(({ names_documents }) => names_documents) && howToAddFields("These documents differ only in their names.");
  return [await (isHistory ? historyCard : sideCards)(state, fields, changed, redraw), hint].filter((node) => node);
}

function replaceKeepingFocus(nodes) {
  const controls = () => [...panel.querySelectorAll("select, input, button, summary")];
  const place = controls().indexOf(document.activeElement);
  panel.replaceChildren(...nodes);
  if (place >= 0) (controls()[place] ?? controls().at(-1)).focus({ preventScroll: true });
}

// It makes a view that first shows the panel. The view is told what is chosen: its `sides`, or `by` and `among`.
export const withPanel = (view) => async (asked, page) => {
  const [turn, isHistory] = [++latest, asked.view === "history"];
  const fields = (offered ??= (await ask("fields", {})).fields);
  if (!fields.length) return [howToAddFields("There is nothing to compare, since no field tells this run's documents apart.")];
  const state = stateOf(asked, fields);
  if (!state) {
    panel.replaceChildren();
    drawn = "";
    const afresh = make("a", { href: address({ a: "", b: "", among: "", by: "" }) }, "Choose them afresh");
    return [make("section", { className: "error", role: "alert" }, "This address chooses documents by something that the run lacks. ", afresh)];
  }
  const signature = JSON.stringify([isHistory, state]);
  const nodes = signature !== drawn && (await draw(structuredClone(state), isHistory, fields, page.go));
  const chosen = isHistory ? [{ where: state.among }] : narrowings(state);
  const replies = await Promise.all(chosen.map((within) => ask("sizes", { within }).catch((problem) => problem)));
  if (turn !== latest) return [];
  if (nodes) replaceKeepingFocus(nodes);
  drawn = signature;
  panel.querySelectorAll(".size").forEach((node, n) => (node.textContent = replies[n].size ? sizeOf(replies[n].size) : ""));
  const failed = replies.find(({ error }) => error);
  if (failed) throw failed;
  if (isHistory && !state.by) return [note("No field has few enough values for a history.")];
  if (isHistory) return view({ ...asked, by: fields.find(({ name }) => name === state.by), among: state.among }, page);
  const name = (n) => (n && !state.b.length ? "all others" : replies[n].size.name);
  const sides = SIDES.map((look, n) => ({ ...look, name: name(n), within: chosen[n] }));
  return view({ ...asked, first: state.a, second: state.b, sides }, page);
};
