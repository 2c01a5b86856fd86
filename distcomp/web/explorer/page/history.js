// A word in each period, or in each of other groups: its neighbours, and the shares of its senses.
import { quotation } from "./kwic.js";
import { marker } from "./map.js";
import { UNNARROWED, ask, cell, invitation, link, make, note, run, section, shownValue, table, warnings, words } from "./parts.js";
import { withPanel } from "./sides.js";
import { drawTracks, lookOf } from "./tracks.js";
import { evidence, occurrences, verdict, wordAsked } from "./usage.js";

const [MOST_WITH_EXAMPLES, SMALLEST_LABELLED] = [12, 0.15]; // periods, and a sense's share

function trackSection(tracks, by, item) {
  const width = document.getElementById("answer").clientWidth - 34; // less the section's padding
  const plot = drawTracks(tracks, by.kind, width);
  return plot && section("The neighbours that move most", note(["Each one's cosine with “", make("bdi", {}, item), `” as each ${by.name} uses it.`]), plot);
}

function periodTable(periods, word, { by, among }) {
  const rows = periods.map((period) => {
    const group = { field: by.name, values: [period.group] };
    const [within, rivals] = [{ where: [...among, group] }, { where: [...among, { ...group, negated: true }] }];
    const size = make("p", { className: "note totals" }, occurrences(period, word, within));
    const test = period.score !== null && make("p", { className: "note verdict" }, verdict(period, "q"));
    const use = { ...period, examples: period.examples.slice(0, periods.length > MOST_WITH_EXAMPLES ? 0 : 1) };
    return [cell(make("strong", { dir: "auto" }, shownValue(period.group)), size, test), cell(evidence(use, word, within, rivals))];
  });
  return table([], rows, "periods");
}

function shareTable(senses) {
  const rows = senses[0].groups.map(({ group, sample }, place) => {
    const parts = senses.map(({ groups }, n) => {
      const { share } = groups[place];
      const percent = `${Math.round(100 * share)}%`;
      const style = { width: `${100 * share}%`, background: lookOf(n).colour };
      return share && make("span", { style, role: "img", title: `Sense ${n + 1}: ${percent}` }, share >= SMALLEST_LABELLED && `${n + 1}: ${percent}`);
    });
    return [cell(make("bdi", {}, shownValue(group))), cell(sample ? make("div", { className: "stack" }, parts) : note("no uses"))];
  });
  return table([], rows, "shares");
}

function senseSection({ error, senses, notes }, { key, pos }, among) {
  if (error) return section("The shares of its senses", note(error));
  // The view of senses clusters the same uses, so its numbers are these.
  const within = among.length && JSON.stringify({ where: among });
  const toSense = (n) => link(`Sense ${n + 1}`, { ...UNNARROWED, view: "senses", text: key, tree: JSON.stringify(key), space: "", pos, within, sense: `${n}` }, { title: "Its sentences" });
  const described = senses.map(({ part_of_speech, substitutes, topic, examples }, n) => {
    const facts = Object.entries({ like: substitutes, near: topic }).map(([name, keys]) => [make("td", { className: "note" }, name), cell(words(keys))]);
    const title = make("p", { className: "legend" }, marker({ ...lookOf(n), form: 2 }), make("strong", {}, toSense(n)), part_of_speech && ` · ${part_of_speech}`);
    return make("div", { className: "sense" }, title, table([], facts, "facts"), examples.map(quotation));
  });
  return section("The shares of its senses", note(notes.join(" · ")), shareTable(senses), make("div", { className: "columns pair" }, described));
}

export const wordHistory = withPanel(async (asked) => {
  const { text, pos, by, among, number } = asked;
  if (!text.trim()) return invitation(`Type a word or a phrase, to see how each ${by.name} uses it.`, run.suggestions);
  const question = { ...wordAsked(asked), field: by.name, within: { where: among } };
  const { periods, tracks, key, notes, warnings: given } = await ask("history", question);
  const word = { key, text, pos };
  const shares = key && (await ask("shares", { ...question, tree: key, number }).catch((problem) => problem));
  const legend = "“Like” lists neighbours. “With” lists the collocates that a group has far more often, and their counts there and in all the others.";
  return [
    warnings(given),
    trackSection(tracks, by, periods[0].item),
    shares && senseSection(shares, word, among),
    section([make("bdi", {}, periods[0].item), ` by ${by.name}`], note([...notes, legend].join(" · ")), periodTable(periods, word, asked)),
  ];
});
