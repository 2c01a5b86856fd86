// The words that two sides use most differently, or one word or phrase.
import { MOST_ROWS, PAGE, ask, csvButton, failure, link, make, more, note, section, warnings } from "./parts.js";
import { withPanel } from "./sides.js";
import { evidence, occurrences, sideTitle, verdict, wordAsked } from "./usage.js";

const [WORDS, MILLISECONDS_BETWEEN_LOOKS] = [20, 1000];
const COLUMNS = ["item", "score", "p", "q", "count", "reference_count", "documents", "reference_documents", "neighbours", "reference_neighbours"];
const KEY = "The score is in standard deviations among shuffled documents. “Like” lists a side's neighbours. “With” lists the collocates that it has far more often, and their counts here and on the other side.";

function changeCard(row, word, sides, { title, test, sentences }) {
  const halves = sides.map((side, n) => {
    const of = (name) => row[n ? `reference_${name}` : name];
    const size = occurrences({ count: of("count"), documents: of("documents") }, word, side.within);
    const use = { neighbours: of("neighbours"), collocates: of("collocates"), examples: of("examples").slice(0, sentences) };
    const heading = make("p", { className: "bar" }, make("strong", {}, sideTitle(side)), make("span", { className: "note totals" }, size));
    return make("div", { style: { "--colour": side.colour } }, heading, evidence(use, word, side.within, sides[1 - n].within));
  });
  const history = link("History", { view: "history", ...(word.key && { text: word.key, tree: JSON.stringify(word.key) }) });
  const bar = make("div", { className: "bar" }, make("h2", {}, title, " ", make("span", { className: "note verdict" }, verdict(row, test))), make("p", { className: "links" }, history));
  return make("section", { className: "change" }, bar, make("div", { className: "columns pair" }, halves));
}

async function oneWord(asked) {
  const { first, second, sides, text, pos } = asked;
  const { row, key, notes, warnings: given } = await ask("change", { ...wordAsked(asked), first, second });
  return [
    warnings(given),
    note([...notes, KEY].join(" · ")),
    changeCard(row, { key, text, pos }, sides, { title: make("bdi", {}, row.item), test: "p" }),
    make("p", {}, link("All changed words", { text: "", tree: "" })),
  ];
}

// It looks again until the scan has ended, or until another answer has taken its place.
function running(seconds, scan, button, refresh) {
  const clock = make("span", { ariaLive: "off" });
  const status = make("p", { className: "working" }, make("progress", { ariaLabel: "Testing every word" }), clock, button("Stop", "stop", "quiet"));
  const card = section("Testing every word", status, note("The other views work meanwhile, and the result will be kept."));
  const tick = (elapsed) => {
    clock.textContent = `${Math.round(elapsed)} s`;
    setTimeout(async () => {
      const reply = card.isConnected && (await scan("look").catch((problem) => problem));
      if (card.isConnected) reply.state === "running" ? tick(reply.seconds) : refresh();
    }, MILLISECONDS_BETWEEN_LOOKS);
  };
  tick(seconds);
  return card;
}

async function everyWord({ first, second, sides, pos, k }, { refresh }) {
  k = k === PAGE ? WORDS : k;
  const scan = (action, wanted = k) => ask("scan", { first, second, pos: pos || null, action, k: wanted });
  const button = (label, action, look = "") => {
    const onclick = ({ target }) => scan(action).then(refresh, (problem) => target.parentNode.after(failure(problem)));
    return make("button", { type: "button", className: `${look} in-place`, onclick }, label);
  };
  const reply = await scan("look");
  if (reply.state === "running") return [running(reply.seconds, scan, button, refresh)];
  if (reply.state !== "done") {
    const offer = "Type a word or a phrase to compare its use at once, or test every word. On a large corpus that takes a minute or two.";
    const busy = reply.is_busy && note("Other sides are being tested now. Starting this stops that.");
    return [reply.error && failure(reply), section("", make("p", {}, offer), busy, make("p", {}, button("Find the changed words", "start")))];
  }
  const { rows, total, notes, warnings: given } = reply;
  const cards = rows.map((row, n) => {
    const title = [`${n + 1}. `, link(row.item, { text: row.item, tree: JSON.stringify(row.item) })];
    return changeCard(row, { key: row.item, pos }, sides, { title, test: "q", sentences: 1 });
  });
  const inOneCell = (value) => (Array.isArray(value) ? value.join(", ") : value);
  const csvRows = async () => [COLUMNS, ...(await scan("look", MOST_ROWS)).rows.map((row) => COLUMNS.map((name) => inOneCell(row[name])))];
  const save = rows.length && make("p", { className: "links" }, csvButton("Save as CSV", "change.csv", csvRows));
  return [warnings(given), rows.length && note([...notes, KEY].join(" · ")), save, ...cards, more(k < Math.min(total, MOST_ROWS), k, WORDS)];
}

export const change = withPanel((asked, page) => (asked.text.trim() ? oneWord(asked) : everyWord(asked, page)));
