// Draws labelled points, and moves each label to the nearest place that is free.
const [MARGIN, LINE, LONGEST] = [28, 15, 28];
const measure = document.createElement("canvas").getContext("2d");

export function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

export function scale(values, size, margin) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (v) => (high - low < 1e-9 ? size / 2 : margin + ((v - low) / (high - low)) * (size - 2 * margin));
}

function freePlace(x, y, width, taken, frame) {
  for (let step = 0; step < 24; step++) {
    const top = y - LINE / 2 + Math.ceil(step / 2) * (step % 2 ? -1 : 1) * LINE * 0.6;
    for (const left of [x + 10, x - 10 - width]) {
      const box = { left, top, right: left + width, bottom: top + LINE };
      const inside = left >= 0 && box.right <= frame.width && top >= 0 && box.bottom <= frame.height;
      const meets = (o) => left < o.right && box.right > o.left && top < o.bottom && box.bottom > o.top;
      if (inside && !taken.some(meets)) return box;
    }
  }
  return null;
}

// A circle, a triangle, a square, a diamond and so on, so that colour is not the only difference.
export function dot({ colour, form }, x, y, size) {
  if (!form) return shape("circle", { cx: x, cy: y, r: 0.8 * size, fill: colour });
  const [corners, turn] = [[3, 0], [4, 0.5], [4, 0], [3, 0.5], [5, 0], [6, 0]][(form - 1) % 6];
  const angles = Array.from({ length: corners }, (_, n) => (2 * Math.PI * (n + turn)) / corners);
  const points = angles.map((angle) => `${x + 1.15 * size * Math.sin(angle)},${y - 1.15 * size * Math.cos(angle)}`);
  return shape("polygon", { points: points.join(" "), fill: colour, stroke: "#fff" });
}

export const marker = (look) => shape("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, dot(look, 8, 8, 6));

// Each point has a kind (word, model or neighbour), a label, a title, x, y, a colour, a form and perhaps a link.
export function drawMap(points, width) {
  const frame = { width, height: width < 700 ? Math.max(400, 22 * points.length) : 460 };
  const across = scale(points.map((p) => p.x), width, width / 8);
  const down = scale(points.map((p) => p.y), frame.height, MARGIN);
  const placed = points.map((p) => ({ ...p, x: across(p.x), y: down(p.y) }));
  placed.sort((a, b) => (a.kind === "neighbour") - (b.kind === "neighbour"));
  const taken = placed.map(({ x, y }) => ({ left: x - 5, top: y - 5, right: x + 5, bottom: y + 5 }));
  const marks = placed.map(({ kind, label, title, x, y, colour, form, href }) => {
    const text = label.length > LONGEST ? `${label.slice(0, LONGEST)}…` : label;
    measure.font = `${kind === "neighbour" ? 400 : 700} 13px system-ui, sans-serif`;
    const box = freePlace(x, y, measure.measureText(text).width + 3, taken, frame);
    const mark = shape(href ? "a" : "g", { class: kind, tabindex: 0, "aria-label": title, ...(href && { href }) }, shape("title", {}, label));
    if (box) {
      taken.push(box);
      const [x2, y2] = [box.left > x ? box.left - 1 : box.right, box.top + LINE / 2];
      if (Math.abs(y2 - y) > 1) mark.append(shape("line", { x1: x, y1: y, x2, y2 }));
      mark.append(shape("text", { x: box.left, y: box.bottom - 3 }, text));
    }
    mark.append(dot({ colour, form }, x, y, { model: 9, word: 7, neighbour: 5.5 }[kind]));
    return mark;
  });
  const about = { viewBox: `0 0 ${width} ${frame.height}`, role: "group", "aria-label": "Map of the neighbours" };
  return shape("svg", about, ...marks);
}
