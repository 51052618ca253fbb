"use strict";

// The address holds the page's state: "#TARGET&severity=high&search=two+words".

const MOST_CARDS_MARKED = 200;
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A finding is searched by its own row, its file, and what its card says of all its findings.
function readCard(element) {
  const textOf = (node) => node.textContent.toLowerCase();
  const shared = all(".facts > :not(a), h3, .why, .open, .route > :not(.finding.sink)", element);
  const texts = [...shared, element.querySelector(".remedy p")].map(textOf);
  const findings = all(".finding", element).map((row) => {
    const { key, origin, ...facts } = row.dataset;
    const isSink = row.matches(".sink");
    const values = Object.fromEntries(Object.entries(facts).map(([id, value]) => [id, [value]]));
    return {
      element: row,
      key,
      isSink,
      isAccepted: Boolean(element.closest("#accepted")),
      values: { ...values, origin: origin.split(" ") },
      texts: [...texts, textOf(row), facts.file.toLowerCase()],
    };
  });
  return { element, findings };
}

function setUpFilters(bar) {
  const selects = all("select", bar);
  const controls = [...selects, byId("search")];
  const cards = all("article").map(readCard);
  const findings = cards.flatMap((card) => card.findings);
  for (const option of all("option", bar)) option.dataset.name = option.text;

  const passes = (finding, among) =>
    among.every(({ id, value }) => !value || finding.values[id].includes(value));
  // A guard with sinks on several cards counts once.
  const count = (some, isAccepted) =>
    new Set(some.filter((one) => one.isAccepted === isAccepted).map((one) => one.key)).size;

  // An option's number is what choosing it would show, given the other filters.
  function countOptions(select, searched) {
    const others = selects.filter((other) => other !== select);
    const options = [...select.options].slice(1);
    const byValue = new Map(options.map((option) => [option.value, []]));
    for (const finding of searched.filter((one) => passes(one, others))) {
      for (const value of finding.values[select.id]) byValue.get(value).push(finding);
    }
    for (const option of options) {
      const some = byValue.get(option.value);
      const more = count(some, true) ? ` + ${count(some, true)} accepted` : "";
      option.text = `${option.dataset.name} (${count(some, false)}${more})`;
    }
  }

  function describe(matching, shown, isFiltered) {
    const parts = [false, true].map((isAccepted) => {
      const total = count(findings, isAccepted);
      const noun = plural(total, isAccepted ? "accepted risk" : "finding");
      return total && (isFiltered ? `${count(matching, isAccepted)} of ${noun}` : noun);
    });
    const chosen = controls.filter((one) => one.value).map((one) => `${one.id}: ${one.value}`);
    byId("shown").value = `${parts.filter(Boolean).join(" and ")}, on ${plural(shown, "card")}`;
    byId("shown").dataset.filters = chosen.join(", ");
  }

  function filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const isFiltered = words.length > 0 || selects.some((select) => select.value);
    const searched = findings.filter((one) =>
      words.every((word) => one.texts.some((text) => text.includes(word))),
    );
    const matching = new Set(searched.filter((one) => passes(one, selects)));
    for (const card of cards) {
      card.element.hidden = !card.findings.some((one) => matching.has(one));
      // A matching guard needs its sinks beside it. A matching sink does not need the others.
      const hasSink = card.findings.some((one) => one.isSink && matching.has(one));
      for (const one of card.findings) {
        one.element.classList.toggle("match", isFiltered && matching.has(one));
        one.element.hidden = one.isSink && hasSink && !matching.has(one);
      }
    }
    for (const list of all("#list > section")) {
      list.hidden = !list.querySelector("article:not([hidden])");
    }
    const shown = cards.filter((card) => !card.element.hidden);
    for (const select of selects) countOptions(select, searched);
    describe([...matching], shown.length, isFiltered);
    byId("list").classList.toggle("filtered", isFiltered);
    byId("no-match").hidden = shown.length > 0;
    showWords(shown, words);
  }

  function addressOf(target) {
    const chosen = controls.filter((one) => one.value).map((one) => [one.id, one.value]);
    return `#${[target, new URLSearchParams(chosen)].map(String).filter(Boolean).join("&")}`;
  }

  function changed() {
    filter();
    history.replaceState(null, "", addressOf("findings"));
    if (byId("list").getBoundingClientRect().top < 0) byId("list").scrollIntoView();
  }

  function clear() {
    for (const control of controls) control.value = "";
  }

  function follow(scrolls) {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const control of controls) {
      control.value = given.get(control.id) ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
    filter();
    const name = location.hash.slice(1).split("&")[0];
    const target = byId(name === "findings" ? "list" : name);
    if (target?.closest("[hidden]")) {
      clear();
      filter();
      history.replaceState(null, "", addressOf(name));
    }
    for (const one of all(".target")) one.classList.remove("target");
    target?.classList.add("target");
    if (target && scrolls) reveal(target);
  }

  bar.addEventListener("input", changed);
  for (const button of all(".clear")) {
    button.addEventListener("click", () => {
      clear();
      changed();
      byId("search").focus({ preventScroll: true });
    });
  }
  // A link that sets no filters keeps those that are set.
  document.addEventListener("click", (event) => {
    const address = event.target.closest("a")?.getAttribute("href");
    if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const keeps = !address.includes("&") && !event.target.closest("#first, .totals");
    const next = keeps ? addressOf(address.slice(1)) : address;
    if (next !== location.hash) history.pushState(null, "", next);
    follow(true);
  });
  window.addEventListener("hashchange", () => follow(true));
  window.addEventListener("pageshow", () => follow(true));
  bar.hidden = false;
  const measure = () => {
    const height = getComputedStyle(bar).position === "sticky" ? bar.offsetHeight : 0;
    document.documentElement.style.setProperty("--bar", `${height}px`);
  };
  new ResizeObserver(measure).observe(bar);
  measure();
  follow(true);
}

// Show a finding with its card's heading, if both fit, and let Tab go on from there.
function reveal(target) {
  (target.closest("article") ?? target).scrollIntoView();
  if (target.matches(".finding")) target.scrollIntoView({ block: "nearest" });
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// Mark the searched words, and unfold whatever hides a card's only match.
function showWords(cards, words) {
  const ranges = [];
  for (const { element } of words.length ? cards.slice(0, MOST_CARDS_MARKED) : []) {
    for (const word of words) {
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      const holders = [];
      for (let node; (node = walker.nextNode()); ) {
        const start = node.data.toLowerCase().indexOf(word);
        if (start < 0 || start + word.length > node.length) continue;
        const range = new Range();
        range.setStart(node, start);
        range.setEnd(node, start + word.length);
        ranges.push(range);
        holders.push(node.parentElement.closest("details"));
      }
      if (holders.length && holders.every(Boolean)) holders[0].open = true;
    }
  }
  CSS.highlights?.set("search", new Highlight(...ranges));
}

function setUpOverview(button) {
  const overview = byId("overview");
  overview.classList.add("short");
  button.hidden = false;
  button.addEventListener("click", () => {
    overview.classList.remove("short");
    overview.querySelector(".more a").focus();
    button.hidden = true;
  });
}

if (byId("all-files")) setUpOverview(byId("all-files"));
if (byId("filters")) setUpFilters(byId("filters"));
