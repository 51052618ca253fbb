"use strict";

// A card holds a sink and its guards. It shows when any of them passes every filter.
function setUpFilters(filters) {
  const selects = [...filters.querySelectorAll("select")];
  const search = document.getElementById("search");
  const cards = [...document.querySelectorAll("article")].map((element) => ({
    element,
    text: element.textContent.toLowerCase(),
    findings: [...element.querySelectorAll(".finding")].map((finding) => finding.dataset),
  }));
  // A guard with several sinks is on several cards, and counts once.
  const count = (findings) => new Set(findings.map((finding) => finding.number)).size;
  const total = count(cards.flatMap((card) => card.findings));
  const passes = (finding) => selects.every(({ id, value }) => !value || finding[id] === value);

  function update() {
    const words = search.value.trim().toLowerCase();
    const matching = cards.flatMap((card) => {
      const passed = card.text.includes(words) ? card.findings.filter(passes) : [];
      card.element.hidden = passed.length === 0;
      return passed;
    });
    document.getElementById("shown").value = `${count(matching)} of ${total} match`;
  }

  filters.addEventListener("input", update);
  filters.addEventListener("change", update);
  // Browsers restore the controls' values after a reload or a step back.
  window.addEventListener("pageshow", update);
  filters.hidden = false;
  update();
}

const filters = document.getElementById("filters");
if (filters) setUpFilters(filters);
