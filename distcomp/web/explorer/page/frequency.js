// The commonest words or sequences; or a pattern's count, and what it matched.
import { MOST_ROWS, ask, cell, counted, csvButton, figure, link, make, more, note, number, section, table } from "./parts.js";

const perMillion = (value) => value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
// The address keeps the pattern and the options, so the concordance finds just what was counted.
const toCountedLines = (label, item, properties) => link(label, { view: "concordance", relation: "", item }, properties);

function frequencyTable(rows) {
  const cells = rows.map(({ item, count, per_million, documents }, n) => {
    const style = { "--share": `${(100 * count) / rows[0].count}%` };
    return [
      figure(number(n + 1)),
      cell(toCountedLines(item, item)),
      make("td", { className: "figure weight", style }, toCountedLines(number(count), item, { className: "lines", tabIndex: -1 })),
      figure(perMillion(per_million)),
      figure(number(documents)),
    ];
  });
  return table(["", "item", "count", "per million", "documents"], cells, "frequencies");
}

function totalOf(text, { count, per_million, documents }) {
  const lines = toCountedLines(counted(count, "time"), "", { className: "lines" });
  const spread = ` in ${counted(documents, "document")}, which is ${perMillion(per_million)} per million tokens.`;
  return make("p", { className: "totals" }, make("strong", { dir: "auto" }, text), " occurs ", lines, spread);
}

async function csvRows(asked) {
  const { rows } = await ask("frequency", { ...asked, k: MOST_ROWS });
  const columns = ["item", "count", "per_million", "documents"];
  return [columns, ...rows.map((row) => columns.map((name) => row[name]))];
}

export async function frequency({ text, tree, exact, pos, of, words, k }) {
  const asked = { text, tree, exact, pos: pos || null, of: of || null, words: words || null };
  const { total, rows, notes } = await ask("frequency", { ...asked, k });
  const summary = [note(notes.join(" · ")), total && totalOf(text, total)];
  if (!rows.length) return [...summary, section("", make("p", {}, "The corpus has nothing of the kind."))];
  const kind = `${pos || "word"}s`;
  const title = total ? "What it matched" : `The commonest ${words > 1 ? `sequences of ${words} ${kind}` : kind}`;
  const isWhole = rows.length < k;
  const save = csvButton(`Save ${isWhole ? "all" : `up to ${number(MOST_ROWS)}`} as CSV`, "frequency.csv", () => csvRows(asked));
  const bar = make("div", { className: "bar" }, make("h2", {}, title), make("p", { className: "links" }, save));
  return [...summary, section("", bar, frequencyTable(rows), more(!isWhole && k < MOST_ROWS, k))];
}
