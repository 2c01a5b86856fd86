// What the corpus itself has: sketches, senses and concordances.
import { PAGE, ask, cell, commas, figure, inPlace, invitation, link, make, marked, more, note, number } from "./parts.js";
import { rounded, run, section, table, term, toLines, wordLink, words } from "./parts.js";

const [COLLOCATES, SMALLEST_OPEN] = [10, 0.015];
const someWords = () => [...new Set(run.suggestions.map((text) => text.split(" ").at(-1)))];
const pair = ({ relation, role, collocate }, key) => (role === "head" ? [relation, collocate, key] : [relation, key, collocate]);

function lineRows(lines) {
  return lines.map(({ pieces, file, document, title }) => {
    const source = [title, document, file].filter((part) => part);
    return [
      make("td", { className: "source", title: source.join(" · ") }, source[0]),
      make("td", { className: "left" }, make("bdi", {}, pieces[0].replace(/ $/, "\u00a0"))),
      make("td", { className: "right" }, make("bdi", {}, marked(["", ...pieces.slice(1)]))),
    ];
  });
}

function keywordsInContext(lines) {
  const shown = table([], lineRows(lines), "kwic");
  const toggle = make("input", { type: "checkbox", onchange: () => shown.classList.toggle("whole") });
  return [make("label", { className: "note wide-only" }, toggle, " whole sentences"), shown];
}

function download(asked, total) {
  const quoted = (text) => `"${(text ?? "").replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const save = async () => {
    const { lines } = await ask("concordance", { ...asked, offset: 0, k: 2000 });
    const rows = lines.map(({ pieces: p, file, document, title }) => [p[0], p.slice(1, -1).join(""), p.at(-1), file, document, title]);
    const text = [["left", "match", "right", "file", "document", "title"], ...rows].map((row) => row.map(quoted).join(",")).join("\r\n");
    make("a", { href: URL.createObjectURL(new Blob([`\ufeff${text}\r\n`])), download: "concordance.csv" }).click();
  };
  return make("button", { type: "button", className: "quiet", onclick: save }, `Save ${total && total <= 2000 ? "" : "the first 2,000 "}as CSV`);
}

export async function concordance({ text, tree, relation, order, seed, offset }) {
  if (!text.trim()) return invitation("Type a word, a phrase, or a pattern with * for any word, such as “fight *”.");
  const asked = { text, tree, relation, order, seed: order === "random" ? seed : null };
  const { lines, total, notes } = await ask("concordance", { ...asked, offset, k: PAGE });
  if (!lines.length) return [note(notes.join(" · ")), section("", make("p", {}, total ? "There are no further lines." : "The corpus has no such sentence."))];
  const last = offset + lines.length;
  const pages = [
    offset > 0 && link("Earlier", { offset: Math.max(0, offset - PAGE), seed }),
    lines.length === PAGE && last !== total && link("Later", { offset: last, seed }),
    order === "random" && link("Another sample", { seed: seed + 1 }),
  ];
  const title = `Lines ${number(offset + 1)} to ${number(last)} of ${total === null ? "many" : number(total)}`;
  return [note(notes.join(" · ")), section(title, keywordsInContext(lines), make("p", { className: "links" }, pages, download(asked, total)))];
}

function collocateTable(rows, key) {
  const ordered = rows.toSorted((a, b) => a.group - b.group);
  const cells = ordered.map((row) => [
    cell(wordLink(row.collocate)),
    figure(toLines(number(row.count), pair(row, key))),
    figure(toLines(rounded(row.logdice, 1), pair(row, key))),
  ]);
  const shown = table(["", "count", "logDice"], cells);
  ordered.forEach((row, n) => shown.tBodies[0].rows[n].classList.toggle("alike", row.group === ordered[n + 1]?.group));
  return shown;
}

function contrastTable(rows, keys) {
  const cells = rows.map((row) => {
    const strength = `${Math.min(30, 5 * Math.abs(row.difference))}%`;
    const style = { background: `color-mix(in srgb, ${row.difference > 0 ? "#0072b2" : "#d55e00"} ${strength}, white)` };
    const counts = [row.count, row.other_count].map((count, n) => figure(count ? toLines(number(count), pair(row, keys[n])) : "–"));
    return [make("td", { style }, wordLink(row.collocate)), ...counts];
  });
  return table(["", ...keys], cells);
}

export async function sketch({ text, tree, other, least, k }) {
  if (!text.trim()) return invitation("Type a word, to see what it goes with. Add a second to see how they differ.", someWords());
  k = k === PAGE ? COLLOCATES : k;
  const { keys, counts, groups, min_count } = await ask("sketch", { text, tree, other, k, min_count: least });
  const size = ({ rows }) => rows[0].total ?? rows.reduce((sum, row) => sum + row.count + row.other_count, 0);
  const whole = groups.reduce((sum, group) => sum + size(group), 0);
  const card = ({ title, rows }) => {
    const { relation, total } = rows[0];
    const all = total && [" · ", toLines(number(total), pair({ ...rows[0], collocate: "*" }, keys[0]))];
    const shown = keys[1] ? contrastTable(rows, keys) : collocateTable(rows, keys[0]);
    return section(title, make("p", { className: "note" }, term(relation), all), shown);
  };
  const isMain = (group) => size(group) >= SMALLEST_OPEN * whole || run.relations.includes(group.rows[0].relation);
  const columns = (chosen) => make("div", { className: "columns sketch" }, chosen.map(card));
  const rest = groups.filter((group) => !isMain(group));
  const totals = commas(keys.map((key, n) => make("span", {}, make("strong", {}, key), " occurs ", toLines(`${number(counts[n])} times`, key))));
  const key = keys[1] ? `Blue goes more with ${keys[0]} and orange with ${keys[1]}, by logDice.` : "Lines part the groups of like meaning.";
  return [
    make("p", {}, totals),
    note(groups.length ? `${key}${min_count > 1 ? ` Collocates seen under ${min_count} times are left out.` : ""}` : "No arc joins it to another word that often."),
    columns(groups.filter(isMain)),
    more(groups.some(({ rows }) => rows.length === k) && k < 200, k, COLLOCATES + (k === PAGE - COLLOCATES)),
    rest.length && make("details", {}, make("summary", {}, `${rest.length} rarer kinds of collocate`), columns(rest)),
  ];
}

export async function senses({ text, tree, space, sense, number: wanted }) {
  if (!text.trim()) return invitation("Type a word, to see its uses in clusters.", someWords());
  const found = await ask("senses", { text, tree, space, sense, number: wanted });
  const cards = found.senses.map(({ share, count, part_of_speech, collocates, topic, substitutes, examples }, n) => {
    if (sense !== null && sense !== n) return null;
    const percent = `${Math.round(100 * share)}% (${number(count)} ${count === 1 ? "line" : "lines"})`;
    const pairs = collocates.map((row) => make("span", {}, wordLink(row.collocate), " ", toLines(`(${row.relation})`, pair(row, found.key))));
    const facts = Object.entries({ like: words(substitutes), with: commas(pairs), near: words(topic) });
    const rows = facts.map(([name, nodes]) => [make("td", { className: "note" }, name), cell(nodes)]);
    const title = [`${n + 1}. ${part_of_speech ?? "word"} · `, sense === null ? link(percent, { sense: `${n}` }) : percent];
    const quoted = sense === null ? table([], lineRows(examples), "kwic whole") : keywordsInContext(examples);
    return section(title, table([], rows, "facts"), quoted);
  });
  return [note(found.notes.join(" · ")), sense !== null && make("p", {}, inPlace("All senses", {})), ...cards];
}
