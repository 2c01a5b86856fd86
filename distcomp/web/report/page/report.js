"use strict";

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const figures = heading.classList.contains("figure");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : figures;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const collator = new Intl.Collator(undefined, { numeric: true });
  const lines = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: figures ? cell.dataset.value : cell.textContent };
  });
  lines.sort((a, b) => {
    // A missing figure goes last in either direction.
    if (a.key === "" || b.key === "") return (a.key === "") - (b.key === "");
    return (figures ? a.key - b.key : collator.compare(a.key, b.key)) * (descending ? -1 : 1);
  });
  body.append(...lines.map((line) => line.row));
}

function filterBy(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  for (const task of document.querySelectorAll("#scores article")) {
    const rows = [...task.querySelectorAll("tbody tr")];
    for (const row of rows) {
      const cells = [...row.querySelectorAll("td:not(.figure)")].map((cell) => cell.textContent);
      const names = [task.dataset.names, ...cells].join(" ").toLowerCase().split(/\s+/);
      // From a name's start, or "balanced" would find "unbalanced" too.
      row.hidden = !words.every((word) => names.some((name) => name.startsWith(word)));
    }
    task.hidden = rows.every((row) => row.hidden);
  }
  const shown = document.querySelector("#scores article:not([hidden])");
  document.getElementById("no-match").hidden = Boolean(shown);
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (heading) sortBy(heading);
});
document.addEventListener("keydown", (event) => {
  const heading = event.target.closest("th");
  if (!heading || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  sortBy(heading);
});
document.getElementById("filter")?.addEventListener("input", (e) => filterBy(e.target.value));
