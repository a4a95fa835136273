// The front page. The address holds the filters, storage holds the picks, and `draw` makes the page match both.
(() => {
  const { on, remembered, link, adopt, tell, setQuery, root, keepFlagsWhole } = window.personaCatalog;
  const [form, list, tray, shortcut] = ["filters", "personas", "tray", "to-tray"].map((id) => document.getElementById(id));
  const byId = (id) => document.getElementById(id);
  const text = (id, value) => (byId(id).textContent = value);
  const number = (value) => value.toLocaleString("en");
  const { prefix } = list.dataset;
  const read = (element) => ({
    element,
    ...element.dataset,
    box: element.querySelector("input"),
    words: `${prefix}${element.dataset.name} ${element.querySelector("p").textContent} ${element.dataset.words}`.toLowerCase(),
    has: (key, value) => (element.dataset[key] ?? "").split(" ").includes(value),
  });
  const cards = [...list.children].map(read);
  const excluded = [...byId("excluded").children].map(read);
  const orders = {
    "": () => 0,
    name: (a, b) => (a.name < b.name ? -1 : 1),
    call: (a, b) => a.call - b.call,
    loaded: (a, b) => a.loaded - b.loaded,
  };
  const fields = [...form.elements].filter((field) => field.name);
  const PICKS = `picks.${root}`; // one origin can hold several catalogs
  let order = "";
  let first;
  let typing = false;

  // Each word loses its punctuation and its ending, so that "reviewers" finds "reviewer".
  const stems = (query) => query.toLowerCase().split(/[\s,;"“”?]+/).map((word) => word.replace(/^(.{4,}?)(ies|ing|e?s)$|^(.{3})s$/, "$1$3"));

  function drawCards(host, picks) {
    const terms = stems(form.filter.value);
    const hasWords = (card) => terms.every((term) => card.words.includes(term));
    const chosen = ["category", "access", "pack"].filter((key) => form[key].value);
    let shown = 0;
    for (const card of cards) {
      const fits = chosen.every((key) => card.has(key, form[key].value)) && !(form.works.checked && card.has("held", host));
      const hidden = !(fits && hasWords(card));
      if (card.element.hidden !== hidden) card.element.hidden = hidden;
      card.box.checked = picks.has(card.name);
      shown += !hidden;
    }
    const typed = form.filter.value.trim().toLowerCase().replace(/\s+/g, "-");
    const named = cards.find((card) => typed === card.name || typed === prefix + card.name);
    if (order !== form.sort.value || first !== named) {
      [order, first] = [form.sort.value, named];
      const sorted = cards.toSorted((a, b) => (b === first) - (a === first) || orders[order](a, b));
      list.replaceChildren(...sorted.map((card) => card.element));
    }
    text("shown", shown < cards.length ? `${number(shown)} of ${number(cards.length)}` : number(shown));
    const held = cards.filter((card) => !card.element.hidden && card.has("held", host)).length;
    text("held-here", held ? `, ${number(held)} held back on your host` : "");
    byId("nothing").hidden = shown > 0;
    byId("elsewhere").hidden = !form.filter.value.trim();
    byId("full-text").setAttribute("data-search", form.filter.value);
    for (const each of excluded) each.element.hidden = !hasWords(each);
  }

  // With no names, export would install everything. So a slot is never empty, and starts as a name that fails.
  function fill(commands, host, chosen) {
    commands.hidden = !chosen.length;
    for (const slot of chosen.length ? commands.querySelectorAll(`[data-for="${host}"] [data-each]`) : []) {
      slot.textContent = chosen.map((card) => slot.dataset.each.replace("*", card.name)).join(slot.dataset.between ?? " ");
      if (chosen.length <= 100) keepFlagsWhole(slot);
    }
  }

  function drawTray(host) {
    const picked = cards.filter((card) => card.box.checked);
    const held = picked.filter((card) => card.has("held", host));
    const usable = picked.filter((card) => !card.has("held", host));
    const sum = (key) => number(usable.reduce((total, card) => total + Number(card[key]), 0));
    const unenforced = held.filter((card) => card.has("unenforced", host));
    fill(byId("commands"), host, usable);
    fill(byId("all-the-same"), host, unenforced.length ? [...usable, ...unenforced] : []);
    const share = usable.length ? `, ${number(usable.length)} in the command` : ", but held back";
    text("picked", `${number(picked.length)} picked${held.length ? share : ""}`);
    text("unenforced-count", number(unenforced.length));
    text("loaded", sum("loaded"));
    text("call", sum("call"));
    text("held-count", number(held.length));
    text("held-names", held.map((card) => card.name).join(", "));
    byId("left-out").hidden = !held.length;
    byId("cost").hidden = !usable.length;
    tray.hidden = shortcut.hidden = !picked.length;
    // A server refuses a very long address, so a great many picks cannot be shared.
    setQuery("pick", picked.length <= 100 ? picked.map((card) => card.name) : []);
    if (picked.length) setQuery("host", [host]);
  }

  function draw() {
    if (!form.isConnected) return; // a theme has swapped another page in
    const state = new URLSearchParams(location.search);
    for (const field of fields) {
      const value = state.get(field.name) ?? "";
      if (field.type === "checkbox") field.checked = Boolean(value);
      else if (field.value !== value) field.value = value;
      if (field.selectedIndex === -1) field.value = "";
    }
    const { host } = document.documentElement.dataset;
    drawCards(host, new Set(remembered(PICKS)?.split(" ")));
    drawTray(host);
  }

  // A run of keystrokes is one step in the history.
  function saveFilters(isTyping = false) {
    if (!(isTyping && typing)) history.pushState(history.state, "");
    const values = new FormData(form);
    for (const { name } of fields) setQuery(name, values.getAll(name).filter(Boolean));
    typing = isTyping;
    draw();
  }

  function savePicks(isPicked) {
    remembered(PICKS, cards.filter(isPicked).map((card) => card.name).join(" "));
    draw();
  }

  function takePicks(names) {
    const known = cards.map((card) => card.name).filter((name) => names.includes(name));
    const unknown = names.filter((name) => !known.includes(name));
    if (known.length) adopt(PICKS, known.join(" "), "The picks of this link replaced yours.");
    tell(...(unknown.length ? [`The catalog does not offer these picks of the link: ${unknown.join(", ").slice(0, 200)}.`] : []));
  }

  // The tray lies over the page, so the focused control is kept above it.
  function makeRoom() {
    document.documentElement.style.scrollPaddingBottom = `${tray.offsetHeight + 32}px`;
    if (list.contains(document.activeElement)) document.activeElement.scrollIntoView({ block: "nearest" });
  }

  on(form, "input", ({ target }) => saveFilters(target === form.filter));
  on(form, "submit", (event) => event.preventDefault());
  on(list, "change", () => savePicks((card) => card.box.checked));
  on(list, "focusin", ({ target }) => target.matches(":checked") && target.closest("label").after(shortcut));
  on(list, "change", ({ target }) => target.checked && target.closest("label").after(shortcut));
  on(shortcut, "click", () => ([...tray.querySelectorAll(".copyable button")].find((each) => each.offsetParent) ?? byId("unpick")).focus());
  on(byId("reset"), "click", () => (form.reset(), saveFilters()));
  on(byId("pick-shown"), "click", ({ target }) => (target.after(shortcut), savePicks((card) => card.box.checked || !card.element.hidden)));
  on(byId("unpick"), "click", () => savePicks(() => false));
  on(window, "popstate", () => (typing = false));
  on(document, "choice", draw);
  for (const pre of tray.querySelectorAll("pre")) pre.tabIndex = 0; // a long command scrolls
  new ResizeObserver(makeRoom).observe(tray);
  if (link.has("pick")) takePicks(link.getAll("pick"));
  // Another theme's search opens on `?q=`, at its form's address if that has one.
  if (!document.querySelector("dialog#search")) {
    const field = document.querySelector("input[name=query], input[name=q], #mkdocs-search-query");
    byId("full-text").hidden = !field;
    on(byId("full-text"), "click", () => location.assign(`${field.form?.getAttribute("action") ?? ""}?q=${encodeURIComponent(form.filter.value)}`));
  }
  draw();
})();
