// A word's collocates, and its senses.
import { keywordsInContext, quotation } from "./kwic.js";
import { PAGE, ask, cell, commas, counted, figure, inPlace, invitation, link, make, more, narrowedTo, note, number } from "./parts.js";
import { rounded, run, section, table, term, toLines, wordLink, words } from "./parts.js";

const [COLLOCATES, SMALLEST_OPEN] = [10, 0.015];
const someWords = () => [...new Set(run.suggestions.map((text) => text.split(" ").at(-1)))];
const pair = ({ relation, role, collocate }, tree) => (role === "head" ? [relation, collocate, tree] : [relation, tree, collocate]);
// A headword is a key or the tree of a phrasal verb, with the class that was asked for.
const toPairLines = (label, row, { tree, pos }) => toLines(label, pair(row, tree), { pos, side: pos && row.role });

function collocateTable(rows, headword) {
  const ordered = rows.toSorted((a, b) => (a.count === 1) - (b.count === 1) || a.group - b.group);
  const cells = ordered.map((row) => [
    cell(wordLink(row.collocate)),
    figure(toPairLines(number(row.count), row, headword)),
    figure(toPairLines(rounded(row.logdice, 1), row, headword)),
  ]);
  const shown = table(["", "count", "logDice"], cells);
  ordered.forEach((row, n) => shown.tBodies[0].rows[n].classList.toggle("alike", row.group === ordered[n + 1]?.group));
  return shown;
}

function contrastTable(rows, headwords) {
  const cells = rows.map((row) => {
    const strength = `${Math.min(30, 5 * Math.abs(row.difference))}%`;
    const style = { background: `color-mix(in srgb, ${row.difference > 0 ? "#0072b2" : "#d55e00"} ${strength}, white)` };
    const counts = [row.count, row.other_count].map((count, n) => figure(count ? toPairLines(number(count), row, headwords[n]) : "–"));
    return [make("td", { style }, wordLink(row.collocate)), ...counts];
  });
  return table(["", ...headwords.map(({ key }) => key)], cells);
}

export async function sketch({ text, tree, other, pos, least, k }) {
  if (!text.trim()) return invitation("Type a word or a phrasal verb, to see what it goes with. Add a second to see how they differ.", someWords());
  k = k === PAGE ? COLLOCATES : k;
  const { keys, trees, counts, groups, notes } = await ask("sketch", { text, tree, other, pos: pos || null, k, min_count: least });
  const headwords = keys.map((key, n) => ({ key, tree: trees[n], count: counts[n], pos }));
  const size = ({ rows }) => rows[0].total ?? rows.reduce((sum, row) => sum + row.count + row.other_count, 0);
  const whole = groups.reduce((sum, group) => sum + size(group), 0);
  const card = ({ title, rows }) => {
    const { relation, total } = rows[0];
    const all = total && [" · ", toPairLines(number(total), { ...rows[0], collocate: "*" }, headwords[0])];
    const shown = keys[1] ? contrastTable(rows, headwords) : collocateTable(rows, headwords[0]);
    return section(title, make("p", { className: "note" }, term(relation), all), shown);
  };
  const isMain = (group) => size(group) >= SMALLEST_OPEN * whole || run.relations.includes(group.rows[0].relation);
  const columns = (chosen) => make("div", { className: "columns sketch" }, chosen.map(card));
  const rest = groups.filter((group) => !isMain(group));
  const asClass = pos && ` as ${pos.startsWith("a") ? "an" : "a"} ${pos}`;
  const occurs = ({ key, tree, count }) => make("span", {}, make("strong", {}, key), " occurs ", toLines(counted(count, "time"), tree, { pos }), asClass);
  const key = keys[1] ? `Blue goes more with ${keys[0]} and orange with ${keys[1]}, by logDice.` : "Lines part the groups of like meaning.";
  return [
    note(notes.join(" · ")),
    make("p", { className: "totals" }, commas(headwords.map(occurs))),
    note(groups.length ? key : "No arc joins it to another word that often."),
    columns(groups.filter(isMain)),
    more(groups.some(({ rows }) => rows.length === k) && k < 200, k, COLLOCATES + (k === PAGE - COLLOCATES)),
    rest.length && make("details", {}, make("summary", {}, `${rest.length} rarer kinds of collocate`), columns(rest)),
  ];
}

export async function senses({ text, tree, space, pos, within, sense, number: wanted }) {
  if (!text.trim()) return invitation("Type a word, to see its uses in clusters.", someWords());
  const found = await ask("senses", { text, tree, space, pos: pos || null, within: within ?? {}, sense, number: wanted });
  const cards = found.senses.map(({ share, count, part_of_speech, collocates, topic, substitutes, examples }, n) => {
    if (sense !== null && sense !== n) return null;
    const percent = `${Math.round(100 * share)}% (${counted(count, "line")})`;
    const pairs = collocates.map((row) => make("span", {}, wordLink(row.collocate), " ", toLines(`(${row.relation})`, pair(row, found.key))));
    const facts = Object.entries({ like: words(substitutes), with: commas(pairs), near: words(topic) });
    const rows = facts.map(([name, nodes]) => [make("td", { className: "note" }, name), cell(nodes)]);
    const title = [`${n + 1}. ${part_of_speech ?? "word"} · `, sense === null ? link(percent, { sense: `${n}` }) : percent];
    const quoted = sense === null ? examples.map(quotation) : keywordsInContext(examples);
    return section(title, table([], rows, "facts"), quoted);
  });
  return [found.within && narrowedTo(found.within), note(found.notes.join(" · ")), sense !== null && make("p", {}, inPlace("All senses", {})), ...cards];
}
