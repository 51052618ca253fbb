"use strict";

// The address holds the page's state: "#TARGET&severity=high&search=two+words".
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function setUpFilters(bar) {
  const selects = all("select", bar);
  const controls = [...selects, byId("search")];
  const cards = all("article").map((element) => ({
    element,
    text: element.textContent.toLowerCase(),
    isAccepted: Boolean(element.closest("#accepted")),
    findings: all(".finding", element),
  }));
  for (const option of all("option", bar)) option.dataset.name = option.text;

  const valuesOf = (finding, id) =>
    id === "origin" ? finding.dataset.origin.split(" ") : [finding.dataset[id]];
  const passes = (finding, among) =>
    among.every(({ id, value }) => !value || valuesOf(finding, id).includes(value));
  // A guard with several sinks is on several cards, and counts once.
  const count = (findings) => new Set(findings.map((finding) => finding.dataset.key)).size;
  const findingsOn = (some, isAccepted) =>
    some.filter((card) => card.isAccepted === isAccepted).flatMap((card) => card.findings);

  // An option's number is what choosing it would show, given the other filters.
  function countOptions(select, searched) {
    const others = selects.filter((other) => other !== select);
    const [open, accepted] = [false, true].map((isAccepted) => {
      const keys = new Map();
      for (const finding of findingsOn(searched, isAccepted)) {
        for (const value of passes(finding, others) ? valuesOf(finding, select.id) : []) {
          keys.set(value, (keys.get(value) ?? new Set()).add(finding.dataset.key));
        }
      }
      return (value) => keys.get(value)?.size ?? 0;
    });
    for (const option of [...select.options].slice(1)) {
      const more = accepted(option.value) ? ` + ${accepted(option.value)} accepted` : "";
      option.text = `${option.dataset.name} (${open(option.value)}${more})`;
    }
  }

  function describe(searched, shown, isFiltered) {
    const parts = [false, true].map((isAccepted) => {
      const total = count(findingsOn(cards, isAccepted));
      const matching = count(findingsOn(searched, isAccepted).filter((one) => passes(one, selects)));
      const noun = plural(total, isAccepted ? "accepted risk" : "finding");
      return total && (isFiltered ? `${matching} of ${noun}` : noun);
    });
    const chosen = controls.filter((one) => one.value).map((one) => `${one.id}: ${one.value}`);
    byId("shown").value = `${parts.filter(Boolean).join(" and ")}, on ${plural(shown, "card")}`;
    byId("shown").dataset.filters = chosen.join(", ");
  }

  function filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const searched = cards.filter((card) => words.every((word) => card.text.includes(word)));
    const isChosen = selects.some((select) => select.value);
    const kept = new Set(searched.filter((card) => card.findings.some((one) => passes(one, selects))));
    for (const card of cards) {
      card.element.hidden = !kept.has(card);
      for (const one of card.findings) one.classList.toggle("match", isChosen && passes(one, selects));
    }
    for (const list of all("#list > section")) list.hidden = !list.querySelector("article:not([hidden])");
    for (const select of selects) countOptions(select, searched);
    const isFiltered = isChosen || words.length > 0;
    describe(searched, kept.size, isFiltered);
    byId("list").classList.toggle("filtered", isFiltered);
    byId("no-match").hidden = kept.size > 0;
    showWords([...kept], words);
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
  for (const { element } of words.length ? cards.slice(0, 200) : []) {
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
