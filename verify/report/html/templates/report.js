const form = document.querySelector(".filters");
const search = document.getElementById("search");
const buttons = [...form.querySelectorAll("button")];
const rows = [...document.querySelectorAll("table.claims tbody tr")];
const NUMBERED = "(theorem|lemma|corollary|proposition|algorithm|figure|section|definition|eq)";
const GREEK = `alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma
  tau upsilon phi chi psi omega`.split(/\s+/);
let chosen = "";

const plain = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[‘’′ʼ`]/g, "'")
    .replace(/[“”]/g, '"').replace(/[‐-―−]/g, "-").replace(/≤/g, "<=").replace(/≥/g, ">=")
    .replace(/\b(?:equations?|eqs?\.?) *\(?(\d[\d.]*)\)?/g, "eq $1").replace(/\bthm\b\.?/g, "theorem")
    .replace(/[α-ω]/g, (letter) => GREEK[letter.charCodeAt(0) - 945])
    .replace(/(?<![a-z])(eps|lam)(?![a-z])/g, (short) => (short === "eps" ? "epsilon" : "lambda"));
const texts = rows.map((row) =>
  plain([row.textContent, row.dataset.words, row.cells[1].dataset.more].join(" ")));

// "Theorem 3" is one phrase, and is neither Theorem 3.5 nor Theorem 31.
function testsOf(query) {
  const tests = [];
  const rest = plain(query).replace(new RegExp(`\\b${NUMBERED}s? *(\\d+(?:\\.\\d+)*)(\\.?)`, "g"), (_, kind, number, dot) => {
    const phrase = new RegExp(`\\b${kind}s? (?:[\\d.]+(?:,| and| to) )*${number.replaceAll(".", "\\.")}(?!${dot ? "" : "\\.?"}\\d)`);
    tests.push((text) => phrase.test(text));
    return " ";
  });
  const words = rest.split(/\s+/).filter((word) => word !== ",");
  return [...tests, ...words.map((word) => (text) => text.includes(word))];
}

function filter() {
  const query = search.value.trim(), tests = testsOf(query);
  rows.forEach((row, place) => {
    const isOfKind = ["", row.dataset.verdict, row.cells[1].dataset.kind].includes(chosen);
    row.hidden = !isOfKind || !tests.every((test) => test(texts[place]));
  });
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === chosen);
  const count = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  const by = [chosen && buttons.find((button) => button.value === chosen).textContent, query && `“${query}”`].filter(Boolean);
  document.getElementById("count").textContent = count;
  document.getElementById("filtered").textContent = by.length ? `This table is filtered by ${by.join(" and ")}: it shows ${count} claims.` : "";
}

// The address keeps the filter, for a reload or a link. A notebook's frame has no address.
function change() {
  filter();
  if (location.protocol === "about:") return;
  const address = new URL(location);
  for (const [name, value] of [["search", search.value], ["show", chosen]]) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, "", address);
}

const kept = new URLSearchParams(location.search);
search.value = kept.get("search") ?? "";
chosen = buttons.find((button) => button.value === kept.get("show"))?.value ?? "";
form.hidden = false;
form.addEventListener("submit", (event) => event.preventDefault());
search.addEventListener("input", change);
for (const button of buttons) {
  button.addEventListener("click", () => {
    chosen = button.value;
    change();
  });
}
filter();

function addCopyButton(code) {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  (code.closest("pre") ?? code).after(button);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

// A large report holds its longest evidence compressed.
async function unpack() {
  const store = document.getElementById("packed");
  if (!store) return;
  const bytes = Uint8Array.from(atob(store.innerHTML), (letter) => letter.charCodeAt(0));
  const bodies = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  document.querySelectorAll("p.packed").forEach((place, index) => (place.outerHTML = bodies[index]));
  document.querySelector(":target")?.scrollIntoView();
}
unpack().finally(() => document.querySelectorAll(".copyable code").forEach(addCopyButton));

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
