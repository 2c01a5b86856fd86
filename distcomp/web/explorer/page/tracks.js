// Plots the cosine of some neighbours in each group: as lines over numbers or dates, and as a row of marks for any other group.
import { dot, marker, scale, shape } from "./map.js";
import { make, shownValue, wordLink } from "./parts.js";

const COLOURS = ["#0072b2", "#d55e00", "#00805d", "#b0508c", "#a87400", "#6b3fa0", "#1c242c", "#2f8fc4"];
const [HEIGHT, MARGIN, AXIS, ROW, LETTER, ROOM_FOR_A_MARK] = [280, 22, 36, 24, 7.5, 45]; // pixels

export const lookOf = (n) => ({ colour: COLOURS[n % COLOURS.length], form: n });
const distinct = (values) => [...new Set(values)];
const label = (text, x, y, anchor) => shape("text", { x, y: y + 4, "text-anchor": anchor, class: "tick" }, text);
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

// Round values that enclose all the cosines.
function ticksOf(tracks) {
  const cosines = tracks.map(({ cosine }) => cosine);
  const [low, high] = [Math.min(...cosines), Math.max(...cosines)];
  const step = [0.02, 0.05, 0.1, 0.2].find((each) => high - low <= 5 * each) ?? 0.5;
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, n) => Number(((first + n) * step).toFixed(2)));
}

function mark({ neighbour, group, cosine }, look, x, y) {
  return shape("g", { class: "point" }, shape("title", {}, `${neighbour}, ${shownValue(group)}: ${cosine.toFixed(2)}`), dot(look, x, y, 5.5));
}

function overTime(tracks, looks, kind, width) {
  const [groups, ticks] = [distinct(tracks.map(({ group }) => group)), ticksOf(tracks)];
  const time = (group) => (kind === "number" ? Number(group) : Date.parse(group));
  const room = LETTER * Math.max(...groups.map((group) => group.length));
  const across = scale(groups.map(time), width - AXIS, Math.min(room / 2 + 4, width / 4));
  const down = scale(ticks.map((tick) => -tick), HEIGHT - MARGIN, MARGIN / 2);
  const [x, y] = [(group) => AXIS + across(time(group)), (cosine) => down(-cosine)];
  const grid = ticks.flatMap((tick) => [shape("line", { x1: AXIS, x2: width, y1: y(tick), y2: y(tick) }), label(`${tick}`, AXIS - 6, y(tick), "end")]);
  const labelled = groups.reduce((kept, group) => (kept.length && x(group) - x(kept.at(-1)) < room + 20 ? kept : [...kept, group]), []);
  const lines = [...looks].map(([neighbour, look]) => {
    const own = tracks.filter((track) => track.neighbour === neighbour);
    const line = shape("polyline", { points: own.map(({ group, cosine }) => `${x(group)},${y(cosine)}`).join(" "), stroke: look.colour });
    const marked = own.filter((_, n) => n % Math.ceil((own.length * ROOM_FOR_A_MARK) / width) === 0);
    return shape("g", { class: "track" }, shape("title", {}, neighbour), line, ...marked.map((track) => mark(track, look, x(track.group), y(track.cosine))));
  });
  return [HEIGHT, [...grid, ...labelled.map((group) => label(group, x(group), HEIGHT - MARGIN / 2, "middle")), ...lines]];
}

function inRows(tracks, looks, width) {
  const [groups, ticks] = [distinct(tracks.map(({ group }) => group)), ticksOf(tracks)];
  const names = groups.map((group) => shortened(shownValue(group), Math.floor(width / 3 / LETTER)));
  const left = LETTER * (1 + Math.max(...names.map((name) => name.length)));
  const across = scale(ticks, width - left, MARGIN);
  const [x, y] = [(cosine) => left + across(cosine), (group) => ROW * (groups.indexOf(group) + 1.5)];
  const rows = groups.flatMap((group, n) => [shape("line", { x1: left, x2: width, y1: y(group), y2: y(group) }), label(names[n], 0, y(group), "start")]);
  const marks = tracks.map((track) => mark(track, looks.get(track.neighbour), x(track.cosine), y(track.group)));
  return [ROW * (groups.length + 1), [...ticks.map((tick) => label(`${tick}`, x(tick), ROW / 2, "middle")), ...rows, ...marks]];
}

// There is no plot of fewer than two groups. The documents that lack a number or a date have no place on its axis.
export function drawTracks(given, kind, width) {
  const tracks = given.filter(({ group }) => kind === "text" || group !== null);
  if (distinct(tracks.map(({ group }) => group)).length < 2) return null;
  const looks = new Map(distinct(tracks.map(({ neighbour }) => neighbour)).map((neighbour, n) => [neighbour, lookOf(n)]));
  const [height, parts] = kind === "text" ? inRows(tracks, looks, width) : overTime(tracks, looks, kind, width);
  const legend = [...looks].map(([neighbour, look]) => make("span", {}, marker(look), wordLink(neighbour)));
  const about = { class: "tracks", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The cosine of each neighbour in each group" };
  return [make("p", { className: "legend wrapped" }, legend), shape("svg", about, ...parts)];
}
