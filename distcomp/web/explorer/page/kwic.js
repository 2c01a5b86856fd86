// Lines as keywords in context. A line's pieces are other text and the matched words, by turns.
import { make, marked } from "./parts.js";

const [LONGEST_GAP, KEPT_OF_A_GAP] = [20, 8]; // characters
const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;
const joined = (parts) => parts.filter((part) => part).join(" · ");
const sourceOf = ({ title, document, file, fields }) => joined([title, document, ...fields.map(([name, value]) => `${name}: ${value}`), file]);
// Beside a line there is room for its fields' values or for its file, but not for both.
const briefSourceOf = ({ file, fields }) => joined(fields.filter(([name]) => name !== "file").map(([, value]) => value)) || file;

// Most of the letters decide. The browser would go by the first, which may be that of a foreign name.
function directionOf(pieces) {
  const count = (letters) => pieces.join("").match(letters)?.length ?? 0;
  return 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

// One long gap would widen the column of every match, so only the words at its ends are kept.
function shortened(gap) {
  const letters = [...gap];
  if (letters.length <= LONGEST_GAP) return gap;
  const start = letters.slice(0, KEPT_OF_A_GAP).join("").replace(/\s\S*$/, " ");
  const end = letters.slice(-KEPT_OF_A_GAP).join("").replace(/^\S*\s/, " ");
  return `${start}…${end}`;
}

export function quotation(line) {
  const source = make("span", { className: "note", title: sourceOf(line) }, make("bdi", {}, sourceOf(line)));
  return make("p", { className: "quotation", dir: directionOf(line.pieces) }, marked(line.pieces), source);
}

function lineRow(line) {
  const { pieces, title, document } = line;
  const dir = directionOf(pieces);
  const part = (className, text) => make("td", { className }, make("span", { dir }, text));
  const name = (className, text) => text && make("span", { className, dir: "auto" }, text);
  const match = pieces.slice(1, -1).map((piece, n) => (n % 2 ? shortened(piece) : piece));
  const hint = `${sourceOf(line)}\nShow the whole sentence`;
  const opener = make("button", { type: "button", ariaExpanded: "false", title: hint }, name("document", title || document), name("file", briefSourceOf(line)));
  const cells = [make("td", { className: "source" }, opener), part("left", pieces[0]), part("match", marked(["", ...match])), part("right", pieces.at(-1))];
  const row = make("tr", { className: dir }, cells);
  const open = (isOpen) => {
    row.querySelector(".sentence")?.remove();
    if (isOpen) row.append(make("td", { className: "sentence" }, quotation(line)));
    row.classList.toggle("open", isOpen);
    opener.ariaExpanded = `${isOpen}`;
  };
  row.onclick = ({ target }) => {
    const isReading = target.closest(".sentence") || !getSelection().isCollapsed;
    if (opener.contains(target) || !isReading) open(!row.classList.contains("open"));
  };
  return { row, open };
}

export function keywordsInContext(lines) {
  const rows = lines.map(lineRow);
  const titles = ["source", "left", "match", "right"].map((name) => make("th", { className: name, scope: "col" }, name));
  const all = make("input", { type: "checkbox", onchange: () => rows.forEach(({ open }) => open(all.checked)) });
  return [
    make("label", { className: "note" }, all, " whole sentences (or click a line)"),
    make("table", { className: "kwic" }, make("thead", {}, make("tr", {}, titles)), make("tbody", {}, rows.map(({ row }) => row))),
  ];
}
