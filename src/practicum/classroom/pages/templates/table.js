// Sorts the table by a column that is clicked, and shows the rows that fit the filters.
const table = document.querySelector(".sortable");
const rows = [...table.tBodies[0].rows];
const filters = document.querySelector(".filters");
const [search, choice, count] = filters.querySelectorAll("input, select, output");
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filter() {
  const words = plain(search.value).split(/\s+/);
  for (const row of rows) {
    const text = plain(row.cells[0].textContent);
    const isChosen = !choice.value || row.dataset.tags.split(" ").includes(choice.value);
    row.hidden = !(isChosen && words.every((word) => text.includes(word)));
  }
  count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sort(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const value = (row) => {
    const cell = row.cells[heading.cellIndex];
    return (cell.dataset.value ?? cell.textContent).trim();
  };
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  rows.sort((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (!a || !b) return !a - !b; // empty cells go last either way
    return sign * (isNaN(a - b) ? collator.compare(a, b) : a - b);
  });
  table.tBodies[0].replaceChildren(...rows);
}

for (const heading of table.tHead.rows[0].cells) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sort(heading));
  heading.append(button);
}
filters.hidden = false;
filters.addEventListener("input", filter);
addEventListener("pageshow", filter); // a browser refills the fields on going back
