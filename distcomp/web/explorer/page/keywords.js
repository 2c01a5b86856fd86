// The words or sequences that are typical of each side.
import { MOST_ROWS, UNNARROWED, ask, cell, csvButton, figure, link, make, more, note, number, rounded, table, warnings } from "./parts.js";
import { withPanel } from "./sides.js";
import { sideCard } from "./usage.js";

const COLUMNS = ["item", "count", "reference_count", "log_ratio", "g2", "documents", "reference_documents", "score"];
const KEY = "The log ratio is 1 for twice as often, and 2 for four times. The order is that of G², lowered where few documents hold most of the uses, or where the rates differ little.";

function keywordTable(rows, side, { sides, pos, isOfKeys }) {
  // The address keeps what is counted, so the concordance finds just that.
  const toCountedLines = (count, item, { within, name }) => {
    const changes = { ...UNNARROWED, view: "concordance", text: "", tree: "", pos, item, within: JSON.stringify(within) };
    return count ? link(number(count), changes, { className: "lines", title: `Sentences of ${name}` }) : "0";
  };
  // A key is taken as it is, and a form or a sequence as a user would type it.
  const toHistory = (item) => link(item, { view: "history", text: item, tree: isOfKeys && JSON.stringify(item), ...(item.includes(" ") && { pos: "" }) }, { title: "Its history" });
  const cells = rows.map(({ item, count, reference_count, log_ratio, g2, documents }) => {
    const counts = side ? [reference_count, count] : [count, reference_count];
    const linked = counts.map((each, n) => figure(toCountedLines(each, item, sides[n])));
    return [cell(toHistory(item)), ...linked, figure(rounded(log_ratio, 1)), figure(number(Math.round(g2))), figure(number(documents))];
  });
  return table(["item", "in A", "in B", "log ratio", "G²", "documents"], cells, "keywords");
}

export const keywords = withPanel(async ({ first, second, sides, pos, of, words, k }) => {
  const asked = { first, second, pos: pos || null, of: of || null, words: words || null };
  const { lists } = await ask("keywords", { ...asked, k });
  const isOfKeys = words <= 1 && !of;
  const cards = lists.map(({ rows, warnings: given }, side) => {
    const csvRows = async () => {
      const all = (await ask("keywords", { ...asked, k: MOST_ROWS })).lists[side].rows;
      return [COLUMNS, ...all.map((row) => COLUMNS.map((name) => row[name]))];
    };
    if (!rows.length) return sideCard(sides[side], warnings(given), make("p", {}, "Nothing is commoner here than on the other side."));
    const save = make("p", { className: "links" }, csvButton("Save as CSV", `keywords-${sides[side].letter}.csv`, csvRows));
    return sideCard(sides[side], warnings(given), keywordTable(rows, side, { sides, pos, isOfKeys }), save);
  });
  return [
    note([...lists[0].notes, KEY].join(" · ")),
    make("div", { className: "columns pair" }, cards),
    more(lists.some(({ rows }) => rows.length === k) && k < MOST_ROWS, k),
  ];
});
