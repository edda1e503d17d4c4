// Filters, keys and the choice of colours. The page can be read without any of it.
"use strict";

const form = document.getElementById("filters");
const list = document.getElementById("list");

const findings = Array.from(list?.children ?? [], (element) => ({
  element,
  rank: Number(element.firstElementChild.dataset.rank),
  place: Number(element.dataset.place),
  level: element.dataset.level,
  rule: element.dataset.rule,
  file: element.dataset.file,
  words: null,
}));

const orders = {
  rank: (a, b) => a.rank - b.rank,
  place: (a, b) => a.place - b.place,
  rule: (a, b) => a.rule.localeCompare(b.rule) || a.rank - b.rank,
};

function wordsOf(finding) {
  finding.words ??= Array.from(
    finding.element.querySelectorAll("summary, .hit, .notes li, h3"),
    (part) => part.textContent,
  ).join(" ").toLowerCase();
  return finding.words;
}

function filter() {
  const terms = form.elements.text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const choices = ["level", "rule", "file"]
    .map((name) => [name, form.elements[name].value])
    .filter(([, value]) => value);
  let shown = 0;
  for (const finding of findings) {
    const wanted = choices.every(([name, value]) => finding[name] === value) &&
      terms.every((term) => wordsOf(finding).includes(term));
    finding.element.toggleAttribute("hidden", !wanted);
    shown += wanted;
  }
  document.getElementById("count").textContent = `${shown} of ${findings.length} shown`;
}

function clearFilters() {
  for (const name of ["text", "level", "rule", "file"]) form.elements[name].value = "";
  filter();
}

function sort() {
  findings.sort(orders[form.elements.order.value]);
  // Taking all out at once is much faster than moving each one.
  list.replaceChildren();
  for (const finding of findings) list.append(finding.element);
}

// Focuses the next finding that is shown, or with a step of -1 the one before.
function move(step) {
  const current = document.activeElement.closest(".finding");
  let index = findings.findIndex((finding) => finding.element === current);
  if (index < 0 && step < 0) index = findings.length;
  do index += step; while (findings[index]?.element.hidden);
  const summary = findings[index]?.element.firstElementChild;
  summary?.focus({ preventScroll: true });
  summary?.scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const inControls = form.contains(event.target);
  if (event.key === "Escape" && inControls) clearFilters();
  else if (event.key === "Enter" && event.target === form.elements.text) move(1);
  else if (inControls) return;
  else if (event.key === "/") {
    form.elements.text.focus();
    form.elements.text.select();
  } else if (event.key === "j") move(1);
  else if (event.key === "k") move(-1);
  else return;
  event.preventDefault();
}

// The target of a link may be closed, or filtered out.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.matches(".finding[hidden]")) clearFilters();
  const details = target.closest("details");
  if (details) details.open = true;
  const focus = target === details ? target.firstElementChild : target;
  if (focus.tabIndex < 0) focus.tabIndex = -1;
  focus.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.matches(".code > *") ? "center" : "start" });
}

function setUpTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const other = () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : system.matches;
    return dark ? "light" : "dark";
  };
  const label = () => {
    button.textContent = other();
    button.ariaLabel = button.title = `Use ${other()} colours`;
  };
  button.addEventListener("click", () => {
    root.dataset.theme = other();
    label();
  });
  system.addEventListener("change", label);
  label();
  button.hidden = false;
}

setUpTheme();
if (form) {
  form.hidden = false;
  form.addEventListener("input", (event) => (event.target.name === "order" ? sort() : filter()));
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", onKey);
  filter();
}
addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("click", (event) => {
  // A second use of the same link changes no hash.
  if (event.target.closest("a")?.hash !== location.hash) return;
  event.preventDefault();
  reveal(location.hash);
});
reveal(location.hash);
