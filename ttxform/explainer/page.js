// Choosing a finding or a line marks what belongs to it in the other panes.
const all = (selector) => [...document.querySelectorAll(selector)];

function reveal(line) {
  const pane = line?.closest(".code");
  if (pane) pane.scrollTop = line.offsetTop - pane.clientHeight / 3;
}

function choose(element) {
  all(".chosen, .related").forEach((old) => old.classList.remove("chosen", "related"));
  const key = element.dataset.key;
  const source = key ? document.getElementById(key) : null;
  const related = key ? all(`.ir [data-key="${key}"]`) : [];
  const own = (element.dataset.ir ?? "").split(" ").map((id) => document.getElementById(id)).filter(Boolean);
  const ir = own.length ? own : related.filter((line) => line.closest(".ir") !== element.closest(".ir"));
  related.forEach((line) => line.classList.add("related"));
  [element, source, ...ir].forEach((part) => part?.classList.add("chosen"));
  if (element !== source) reveal(source);
  // In each pane the last one wins: of a finding's copies, that is the one in the loop.
  (own.length ? ir : ir.reverse()).forEach(reveal);
}

function act(event) {
  const element = event.target.closest("[data-key]");
  if (!element || (event.type === "keydown" && event.key !== "Enter")) return;
  event.preventDefault();
  choose(element);
}

document.addEventListener("click", act);
document.addEventListener("keydown", act);
all("#findings > article").slice(0, 1).forEach(choose);
