// Controls that choose documents by their fields. A choice is { field, values } or { field, low, high }, and may be negated.
import { ask, make, number, shownValue } from "./parts.js";

const MOST_IN_THE_OPEN = 8; // values; a longer list is folded away
const listings = new Map();

export async function valuesOf(field) {
  if (!listings.has(field)) listings.set(field, await ask("values", { field }));
  return listings.get(field);
}

// What side 0 or side 1 starts from. Where the field has only one end, side 1 is all the others.
export function usualChoices({ name, kind, ends }, side) {
  if (side >= ends.length) return [];
  return [kind === "text" ? { field: name, values: [ends[side]] } : { field: name, low: ends[side], high: ends[side] }];
}

export function menu(label, entries, chosen, onchange) {
  const options = entries.map(([value, text]) => make("option", { value, selected: value === chosen }, text));
  return make("select", { ariaLabel: label, onchange: ({ target }) => onchange(target.value) }, options);
}

function rangeControls(choice, { kind }, { values, total }, changed) {
  const present = values.map(([value]) => value).filter((value) => value !== null);
  const isAfter = (one, other) => (kind === "number" ? Number(one) > Number(other) : one > other);
  const isListed = values.length === total;
  const move = (end, value) => {
    choice[end] = value.trim();
    // The other end goes along, so that the range is never empty.
    if (isListed && choice.low && choice.high && isAfter(choice.low, choice.high)) {
      choice.low = choice.high = low.value = high.value = value;
    }
    changed();
  };
  const control = (end, label) => {
    const value = choice[end] ?? "";
    if (!isListed) return make("input", { type: "text", ariaLabel: label, value, placeholder: "any", onchange: ({ target }) => move(end, target.value) });
    const entries = [...new Set([...present, value])].map((each) => [each, each || "any"]);
    return menu(label, entries, value, (chosen) => move(end, chosen));
  };
  const [low, high] = [control("low", "From"), control("high", "To")];
  return make("span", { className: "range" }, low, " to ", high);
}

function valueControls(choice, { values, total }, changed) {
  const summary = make("summary", { dir: "auto" });
  const summarise = () => (summary.textContent = choice.values.map(shownValue).join("; ") || "choose…");
  const tick = ([value, documents]) => {
    const onchange = ({ target }) => {
      choice.values = [...choice.values.filter((each) => each !== value), ...(target.checked ? [value] : [])];
      summarise();
      changed();
    };
    const box = make("input", { type: "checkbox", checked: choice.values.includes(value), onchange });
    const size = documents && make("span", { className: "note", title: "documents" }, ` (${number(documents)})`);
    return make("label", {}, box, " ", make("bdi", {}, shownValue(value)), size);
  };
  // A ticked value is always listed, so that it can be unticked.
  const ticks = (listing) => {
    const unlisted = choice.values.filter((value) => !listing.values.some(([each]) => each === value));
    const rest = listing.total - listing.values.length;
    const hint = rest ? `${number(rest)} more: type to find them` : !listing.total && "No value has that.";
    return [...[...unlisted.map((value) => [value]), ...listing.values].map(tick), make("span", { className: "note" }, hint)];
  };
  const list = make("div", { className: "ticks" }, ticks({ values, total }));
  if (total <= MOST_IN_THE_OPEN) return list;
  const oninput = async ({ target }) => {
    const text = target.value;
    const listing = await ask("values", { field: choice.field, text }).catch(() => null);
    if (listing && text === target.value) list.replaceChildren(...ticks(listing));
  };
  summarise();
  return make("details", { className: "values" }, summary, make("input", { type: "text", ariaLabel: "Find a value", placeholder: "find", oninput }), list);
}

// It edits `choices` in place. `changed()` reports a new value, and `reshaped(field)` a change that needs other controls.
export async function chooser(choices, { fields, fewest, changed, reshaped }) {
  const named = (name) => fields.find((field) => field.name === name);
  const row = async (choice, n) => {
    const [field, listing] = [named(choice.field), await valuesOf(choice.field)];
    const choose = (name) => {
      choices[n] = usualChoices(named(name), 0)[0];
      reshaped(field.name);
    };
    const negate = (sense) => {
      choice.negated = sense === "not";
      changed();
    };
    const remove = () => {
      choices.splice(n, 1);
      reshaped();
    };
    return make(
      "div",
      { className: "choice" },
      menu("Field", fields.map(({ name }) => [name, name]), choice.field, choose),
      menu("Is or is not", [["is", "is"], ["not", "is not"]], choice.negated ? "not" : "is", negate),
      choice.values ? valueControls(choice, listing, changed) : rangeControls(choice, field, listing, changed),
      choices.length > fewest && make("button", { type: "button", className: "plain remove", ariaLabel: "Remove this condition", onclick: remove }, "×"),
    );
  };
  const add = () => {
    const unused = fields.filter(({ name }) => !choices.some(({ field }) => field === name));
    choices.push(...usualChoices(unused.find(({ kind }) => kind === "text") ?? unused[0] ?? fields[0], 0));
    reshaped();
  };
  return [await Promise.all(choices.map(row)), make("button", { type: "button", className: "plain add", onclick: add }, "+ condition")];
}
