"use strict";
const PNG_SCALE = 5;
const CONFIG = {{ config|tojson }};
const all = (selector) => [...document.querySelectorAll(selector)];
const views = new Map();

// `ast` makes Vega interpret its expressions, since the page's policy forbids eval.
function draw(figure) {
  if (!views.has(figure)) {
    const options = { config: CONFIG, mode: "vega-lite", renderer: "svg", ast: true, actions: false };
    const drawn = vegaEmbed(figure.firstElementChild, JSON.parse(figure.dataset.spec), options);
    views.set(figure, drawn.then((result) => result.view));
  }
  return views.get(figure);
}

// A report can hold hundreds of figures, so each is drawn only when it is about to be seen.
const nearby = new IntersectionObserver(
  (changes) => changes.filter((change) => change.isIntersecting).forEach((change) => draw(change.target)),
  { rootMargin: "600px" },
);
for (const figure of all("figure")) nearby.observe(figure);

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

async function save(figure, format) {
  const view = await draw(figure);
  const link = document.createElement("a");
  const words = figure.getAttribute("aria-label").match(/[\p{L}\p{N}_.]+/gu);
  link.download = `${words.join("-").slice(0, 150)}.${format}`;
  link.href = await view.background("#fff").toImageURL(format, format === "png" ? PNG_SCALE : 1);
  link.click();
  await view.background(CONFIG.background).runAsync();
}

// Where the browser has no clipboard for a page, the code is at least left selected.
async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  await navigator.clipboard.writeText(code.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (!control) return;
  if (control.matches("a")) reveal(control.hash);
  else if (control.value === "copy") copy(control);
  else if (control.matches("figure button")) save(control.closest("figure"), control.value);
  else for (const cell of all(".cell")) cell.open = control.value === "open";
});
addEventListener("hashchange", () => reveal(location.hash));

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all("details:not([open]):not(.cell)");
  for (const part of openedForPrint) part.open = true;
  all("figure:not(.cell:not([open]) figure)").forEach(draw);
});
addEventListener("afterprint", () => {
  for (const part of openedForPrint) part.open = false;
});

document.documentElement.classList.add("scripted");
reveal(location.hash);
