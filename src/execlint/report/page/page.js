"use strict";

// The address holds the page's state: "#TARGET&severity=high&search=two+words".

const MOST_CARDS_MARKED = 200;
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A finding is searched by its own row, its file, and what its card says of all its findings.
function readCard(element) {
  const textOf = (node) => node.textContent.toLowerCase();
  const placeOf = (row) => `${row.dataset.place.toLowerCase()}:`;
  const shared = all(".facts > :not(a), h3, .why, .open, .route > :not(.finding.sink)", element);
  const texts = [...shared, element.querySelector(".remedy p")].map(textOf);
  const places = all("[data-place]:not(.finding.sink)", element).map(placeOf);
  const status = element.closest("#accepted") ? "accepted" : "open";
  const title = element.querySelector("h3 a").cloneNode(true);
  const findings = all(".finding", element).map((row) => {
    const { key, severity, origin, rule, context, file } = row.dataset;
    return {
      element: row,
      key,
      title: row.querySelector(".message") ?? title,
      isSink: row.matches(".sink"),
      isAccepted: status === "accepted",
      values: {
        severity: [severity],
        origin: origin.split(" ").filter(Boolean),
        rule: [rule],
        context: [context],
        file: [file],
        status: [status],
      },
      texts: [...texts, textOf(row), file.toLowerCase()],
      places: [...places, placeOf(row)],
    };
  });
  return { element, findings, lead: findings.find((finding) => finding.isSink) };
}

// A place, as the terminal prints it, must match whole numbers: "a.py:4" is not "a.py:40".
function hasWord(finding, word) {
  const place = word.replaceAll("\\", "/").replace(/^(\.\.?\/)+/, "").replace(/:?$/, ":");
  if (/\.\w+:\d[\d:]*$/.test(word)) return finding.places.some((known) => known.includes(place));
  return (
    finding.texts.some((text) => text.includes(word)) ||
    finding.places.some((known) => word.includes(":") && known.includes(place.slice(0, -1)))
  );
}

// A card's heading names, and links to, the first of its sinks that is shown.
function updateHeading(card) {
  const lead = card.findings.find((finding) => finding.isSink && !finding.element.hidden);
  if (lead === card.lead) return;
  card.lead = lead;
  const [place, title] = all("header a", card.element);
  place.textContent = lead.element.dataset.place;
  title.replaceChildren(...lead.title.cloneNode(true).childNodes);
  for (const link of [place, title]) link.setAttribute("href", `#${lead.key}`);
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
      const [open, accepted] = [count(some, false), count(some, true)];
      const isSplit = accepted && select.id !== "status";
      const number = isSplit ? `${open} + ${accepted} accepted` : open + accepted;
      option.text = `${option.dataset.name} (${number})`;
    }
  }

  function describe(matching, shown, isFiltered) {
    const kinds = { open: [false], accepted: [true] }[byId("status")?.value] ?? [false, true];
    const parts = kinds.map((isAccepted) => {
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
    const searched = findings.filter((finding) => words.every((word) => hasWord(finding, word)));
    const matching = new Set(searched.filter((one) => passes(one, selects)));
    for (const card of cards) {
      card.element.hidden = !card.findings.some((one) => matching.has(one));
      // A matching guard needs its sinks beside it. A matching sink does not need the others.
      const hasSink = card.findings.some((one) => one.isSink && matching.has(one));
      for (const one of card.findings) {
        one.element.classList.toggle("match", isFiltered && matching.has(one));
        one.element.hidden = one.isSink && hasSink && !matching.has(one);
      }
      updateHeading(card);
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
    history.replaceState(history.state, "", addressOf("findings"));
    if (byId("list").getBoundingClientRect().top < 0) byId("list").scrollIntoView();
  }

  function clear() {
    for (const control of controls) control.value = "";
  }

  // Set the filters from the address, unless they would hide its target.
  function readAddress(name, target) {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const control of controls) {
      control.value = given.get(control.id) ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
    filter();
    if (target?.closest("#list [hidden]")) {
      clear();
      filter();
      history.replaceState(history.state, "", addressOf(name));
    }
  }

  bar.addEventListener("input", changed);
  for (const button of all(".clear")) {
    button.addEventListener("click", () => {
      clear();
      changed();
      byId("search").focus({ preventScroll: true });
    });
  }
  bar.hidden = false;
  const measure = () => {
    const height = getComputedStyle(bar).position === "sticky" ? bar.offsetHeight : 0;
    document.documentElement.style.setProperty("--bar", `${height}px`);
  };
  new ResizeObserver(measure).observe(bar);
  measure();
  return { addressOf, readAddress };
}

// An entry of the history has a state once it has been shown: how far it was scrolled, and the
// link by which it was left. Only a new entry is scrolled to its target.
function setUpNavigation(filters) {
  const remember = (more) => history.replaceState({ ...history.state, top: scrollY, ...more }, "");

  function follow(isNew) {
    const [first] = location.hash.slice(1).split("&");
    const name = first.includes("=") ? "" : first;
    const target = byId(name === "findings" ? "list" : name);
    filters?.readAddress(name, target);
    for (const marked of all(".target")) marked.classList.remove("target");
    target?.classList.add("target");
    const notice = explainMissing(target ? "" : name);
    if (!isNew) return;
    if (notice ?? target) reveal(notice ?? target);
    remember();
  }

  function comeBack({ top, link }) {
    follow(false);
    // A frame later, since Chromium first jumps to the address's target.
    requestAnimationFrame(() => {
      document.links[link]?.focus({ preventScroll: true });
      scrollTo(0, top);
    });
  }

  // A link that sets no filters keeps those that are set.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const address = link.getAttribute("href");
    const keeps = filters && !address.includes("&") && !link.closest("#first, .totals");
    const next = keeps ? filters.addressOf(address.slice(1)) : address;
    if (next !== location.hash) {
      remember({ link: [...document.links].indexOf(link) });
      history.pushState(null, "", next);
    }
    follow(true);
  });
  window.addEventListener("popstate", (event) => event.state && comeBack(event.state));
  window.addEventListener("hashchange", () => history.state || follow(true));
  let settling;
  window.addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(() => history.state && remember(), 200);
  });
  // Again once the page has loaded, since the browser's own jump to the target comes between.
  const isNew = !history.state;
  window.addEventListener("pageshow", () => follow(isNew), { once: true });
  follow(isNew);
}

// Say why the address leads nowhere, and return the notice. With no name, take it away.
function explainMissing(name) {
  const notice = byId("missing");
  notice.hidden = !name || ["findings", "accepted"].includes(name);
  if (notice.hidden) return null;
  const isIn = (list) => list.split(" ").includes(name.replace(/-\d+$/, ""));
  const below = "below this report's minimum severity. A report made with --min-severity note has it.";
  if (isIn(notice.dataset.accepted)) {
    notice.textContent = `The finding ${name} is an accepted risk, and ${below}`;
  } else if (isIn(notice.dataset.below)) {
    notice.textContent = `The finding ${name} is ${below}`;
  } else {
    notice.textContent =
      `This report has no finding ${name}. ` +
      "Its code has been fixed, changed or moved, or was not part of this check.";
  }
  return notice;
}

// Without ::details-content, as in an older Firefox, no style can unfold a route for printing.
function setUpPrinting() {
  let unfolded = [];
  window.addEventListener("beforeprint", () => {
    unfolded.push(...all(".route details:not([open])"));
    for (const details of unfolded) details.open = true;
  });
  window.addEventListener("afterprint", () => {
    for (const details of unfolded) details.open = false;
    unfolded = [];
  });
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

document.documentElement.classList.add("scripted");
if (byId("all-files")) setUpOverview(byId("all-files"));
setUpNavigation(byId("filters") && setUpFilters(byId("filters")));
setUpPrinting();
