"use strict";

const PAGE = 25;
const { kind, sides, rankedBy, styles, risingColumns, items, cells } = JSON.parse(
  byId("table").textContent,
);
const headings = [...document.querySelectorAll("th")];
const bounds = [...document.querySelectorAll("[data-least]")];
const searchable = items.map(folded);
const everyRow = cells.count.map((_, row) => row);
const collator = new Intl.Collator("en", { numeric: true });

let sorting = { column: rankedBy, rising: risingColumns.includes(rankedBy) };
let sorted = everyRow;
let matching = everyRow;
let start = 0;

function byId(id) {
  return document.getElementById(id);
}

// Without case and accents, so that "creme" finds "Crème".
function folded(text) {
  return text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function whole(number) {
  return number.toLocaleString("en");
}

function formatted(column, value) {
  if (value === null) return "";
  if (value === "Infinity") return "∞";
  if (typeof value === "string") return value;
  const style = styles[column];
  if (style === "baskets") return whole(Math.round(value));
  if (column.endsWith("count") || column === "customers") return whole(value);
  if (style === "probability") return value && value < 0.001 ? value.toExponential(1) : value.toFixed(3);
  if (style === "small") return value.toFixed(5);
  if (style === "share") {
    return `${value < 0.001 ? (100 * value).toPrecision(2) : (100 * value).toFixed(2)}%`;
  }
  if (style === "percent") return `${(100 * value).toFixed(1)}%`;
  return value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

function cell(column, row) {
  const element = document.createElement("td");
  const value = cells[column][row];
  element.className = sides.includes(column) ? "text" : "number";
  if (!sides.includes(column)) {
    element.textContent = formatted(column, value);
    return element;
  }
  for (const code of value) {
    element.appendChild(document.createElement("bdi")).textContent = items[code];
  }
  return element;
}

function show() {
  const rows = matching.slice(start, start + PAGE).map((row) => {
    const line = document.createElement("tr");
    line.append(...headings.map((heading) => cell(heading.dataset.column, row)));
    return line;
  });
  document.querySelector("tbody").replaceChildren(...rows);
  for (const heading of headings) {
    const direction = sorting.rising ? "ascending" : "descending";
    if (heading.dataset.column === sorting.column) heading.setAttribute("aria-sort", direction);
    else heading.removeAttribute("aria-sort");
  }
  const among = matching.length < everyRow.length ? ` that match, out of ${whole(everyRow.length)}` : "";
  byId("status").textContent = rows.length
    ? `${whole(start + 1)} to ${whole(start + rows.length)} of ${whole(matching.length)}${among}`
    : `No ${kind} in this table match.`;
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE >= matching.length;
}

function wordTest(word) {
  const found = searchable.map((name) => name.includes(word));
  const chosen = byId("side")?.value;
  const searched = chosen ? [chosen] : sides;
  return (row) => searched.some((side) => cells[side][row].some((code) => found[code]));
}

function boundTest(input) {
  const column = input.dataset.least;
  // The margin keeps a row that lies exactly on the bound.
  const least = (input.valueAsNumber / (column === "confidence" ? 100 : 1)) * (1 - 1e-12);
  return (row) => (column === "length" ? cells.itemset[row].length : cells[column][row]) >= least;
}

function filter() {
  const words = folded(byId("search").value).split(/[\s,]+/).filter(Boolean);
  const tests = [...words.map(wordTest), ...bounds.filter((input) => input.value).map(boundTest)];
  matching = sorted.filter((row) => tests.every((test) => test(row)));
  start = 0;
  show();
}

function sortBy(column) {
  const isText = sides.includes(column) || styles[column] === "word";
  const rising = sorting.column === column ? !sorting.rising : isText || risingColumns.includes(column);
  const keys = cells[column].map((value) => {
    if (sides.includes(column)) return value.map((code) => items[code]).join(", ");
    return isText || value === null ? value : Number(value);
  });
  const compare = isText ? collator.compare : (a, b) => (a > b) - (a < b);
  sorting = { column, rising };
  sorted = [...everyRow].sort(
    (a, b) => (keys[a] === null) - (keys[b] === null) || (rising ? 1 : -1) * compare(keys[a], keys[b]),
  );
  filter();
}

function turn(pages) {
  start += pages * PAGE;
  show();
}

// Vega leaves each mark's description in its aria-label.
function showTip(event) {
  const tip = byId("tip");
  const text = event.target.closest?.(".role-mark > [aria-label]")?.getAttribute("aria-label");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - 360))}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
}

for (const heading of headings) heading.addEventListener("click", () => sortBy(heading.dataset.column));
document.querySelector(".controls").addEventListener("input", filter);
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
document.addEventListener("pointermove", showTip);
filter();
