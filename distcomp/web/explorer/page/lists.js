// Idioms, NNSE's dimensions, and a list of the user's own.
import { about, ask, cell, figure, link, make, more, note, number, rounded, section, sentence, table, term, toLines, toTypedLines, words } from "./parts.js";

const LONGEST_LIST = 8e6;

export async function idioms({ text, tree, space, relation, k }) {
  const { idioms: found, notes, listed } = await ask("idioms", { text, tree, space, relation, k });
  const asked = relation;
  if (!found.length) return [section("", make("p", {}, "No observed phrase fits."))];
  const rows = found.map(({ written, relation, dependent, head, figurative, count, score, examples: [first, ...rest] }) => {
    const own = [relation, dependent, head];
    return [
      cell(head ? link(written, about("neighbours", own)) : written),
      cell(term(relation)),
      cell(words(figurative)),
      figure(listed ? toTypedLines(number(count), { text, tree, relation: relation === asked ? relation : "" }) : toLines(number(count), own)),
      figure(score === null ? "–" : toLines(rounded(score, 2), own)),
      cell(first && sentence(first), rest.length && make("details", {}, make("summary", {}, "more"), rest.map(sentence))),
    ];
  });
  const header = ["phrase", "relation", "not literal", "count", "score", found.some(({ examples }) => examples.length) ? "example" : ""];
  return [
    note(["The score says how much further a phrase is from its words than is usual at its frequency.", ...notes].join(" · ")),
    section("", table(header, rows, "idioms"), more(found.length === k, k)),
  ];
}

export async function dimensions({ text, tree, model, relation, k }) {
  const found = await ask("dimensions", { text, tree, model, relation, k });
  if (found.all) {
    const rows = found.all.map((top, number) => [figure(`${number}`), cell(words(top))]);
    const title = `The ${found.total.toLocaleString("en")} NNSE dimensions`;
    return [section(title, table(["", "top words"], rows), more(k < found.total, k))];
  }
  const weight = (value) =>
    make(
      "td",
      { className: "figure weight", style: { "--share": `${100 * Math.max(value, 0)}%` } },
      Math.abs(value) >= 0.005 && rounded(value, 2),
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

export async function search({ text, space, model, k }) {
  if (!text.trim()) return [section("", make("p", {}, "Type what to look for. The list is ranked by meaning, not by spelling."))];
  const items = document.getElementById("items").value;
  if (new Blob([JSON.stringify(items)]).size > LONGEST_LIST) throw { error: "The list is over 8 MB. Give it as --list." };
  const { matches, notes } = await ask("search", { text, space, model, k, items });
  const rows = matches.map(({ item, similarity }) => [cell(item.slice(0, 1000)), figure(rounded(similarity, 3))]);
  const shown = rows.length ? table(["item", "cosine"], rows) : "No item of the list has a known word.";
  return [note(notes.join(" · ")), section("", shown, more(rows.length === k, k))];
}
