const form = document.querySelector(".filters");
const search = document.getElementById("search");
const buttons = [...form.querySelectorAll("button")];
const rows = [...document.querySelectorAll("table.claims tbody tr")];
let verdict = "";

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = (row.textContent + " " + row.dataset.words).toLowerCase();
    const matches = words.every((word) => text.includes(word));
    row.hidden = !matches || (verdict !== "" && row.dataset.verdict !== verdict);
  }
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === verdict);
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("count").textContent = `${shown} of ${rows.length}`;
}

form.hidden = false;
form.addEventListener("submit", (event) => event.preventDefault());
search.addEventListener("input", filter);
for (const button of buttons) {
  button.addEventListener("click", () => {
    verdict = button.value;
    filter();
  });
}
filter();

// In a notebook's frame, a plain link would load the notebook's own address.
if (location.protocol === "about:") {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    document.getElementById(link.getAttribute("href").slice(1)).scrollIntoView();
  });
}

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
