// The front page. The address holds the filters, storage holds the picks, and `draw` makes the page match both.
(() => {
  const { on, remembered, link, adopt, decide, restore, handFocus, setQuery, root, keepFlagsWhole } = window.personaCatalog;
  const [form, list, tray, shortcut] = ["filters", "personas", "tray", "to-tray"].map((id) => document.getElementById(id));
  const byId = (id) => document.getElementById(id);
  const text = (id, value) => (byId(id).textContent = value);
  const number = (value) => value.toLocaleString("en");
  const { prefix } = list.dataset;
  // A card's `pick` is what `export` takes: a persona's bare name, or else KIND:NAME.
  function read(element) {
    const { name, pick = name, installed = prefix + name, words } = element.dataset;
    return {
      element,
      ...element.dataset,
      pick,
      installed,
      box: element.querySelector("input"),
      words: `${installed} ${element.querySelector("p").textContent} ${words}`.toLowerCase(),
      tags: JSON.parse(element.dataset.tags ?? "[]").map((tag) => tag.toLowerCase()),
      has: (key, value) => value !== "" && ` ${element.dataset[key] ?? ""} `.includes(` ${value} `),
    };
  }
  const cards = [...list.children].map(read);
  const tables = [...tray.querySelectorAll("[data-table]")].map(({ dataset }) => ({
    name: dataset.table,
    hosts: dataset.hosts.split(" "),
    rows: new Map(Object.entries(JSON.parse(dataset.json))),
  }));
  const table = (name, host) => tables.find((each) => each.name === name && each.hosts.includes(host))?.rows ?? new Map();
  const excluded = [...byId("excluded").children].map(read);
  const orders = {
    "": () => 0,
    name: (a, b) => (a.name < b.name ? -1 : 1),
    call: (a, b) => a.call - b.call,
    loaded: (a, b) => a.loaded - b.loaded,
  };
  const fields = [...form.elements].filter((field) => field.name);
  const PICKS = `picks.${root}`; // one origin can hold several catalogs
  let drawn = cards;
  let typing = false;

  // Each word loses its punctuation and its ending, so that "reviewers" finds "reviewer".
  const stems = (query) => query.toLowerCase().split(/[\s,;"“”?]+/).map((word) => word.replace(/^(.{4,}?)(ies|ing|e?s)$|^(.{3})s$/, "$1$3"));

  // `tag:docs`, or `tag:"two words"`, asks for exactly that tag. The other words may be anywhere on a card.
  function readFilter(filter) {
    const TAG = /(?<!\S)tag:(?:"([^"]*)"?|(\S*))/g;
    const tags = [...filter.toLowerCase().matchAll(TAG)].map((match) => match[1] ?? match[2]).filter(Boolean);
    const typed = filter.toLowerCase().replace(TAG, "").trim();
    return { tags, typed, name: typed.replace(/\s+/g, "-"), terms: stems(typed).filter(Boolean) };
  }

  // Lower is better: the name, its words, a tag, the starts of words, and last "rust" within "trust".
  function closeness(card, { typed, name, terms }) {
    if (name === card.name || name === card.installed) return 0;
    const all = (test) => terms.every(test);
    const startsWord = (text, term) => text.split(term).slice(0, -1).some((before) => !/[\p{L}\p{N}]$/u.test(before));
    if (`-${card.name}-`.includes(`-${name}-`)) return 1;
    if (all((term) => startsWord(card.name, term))) return 2;
    if (card.tags.includes(typed)) return 3;
    if (all((term) => card.name.includes(term))) return 4;
    return all((term) => startsWord(card.words, term)) ? 5 : 6;
  }

  // An order that the visitor chose gives way only to the exact name.
  function sortCards(filter) {
    const last = form.sort.value ? 1 : 6;
    const ranks = new Map(cards.map((card) => [card, card.element.hidden ? last : Math.min(closeness(card, filter), last)]));
    const sorted = cards.toSorted((a, b) => ranks.get(a) - ranks.get(b) || orders[form.sort.value](a, b));
    const [wanted, present] = [sorted, drawn].map((each) => each.filter((card) => !card.element.hidden));
    if (wanted.every((card, index) => card === present[index])) return;
    drawn = sorted;
    list.replaceChildren(...sorted.map((card) => card.element));
  }

  function drawCards(host, picks) {
    const filter = readFilter(form.filter.value);
    const hasWords = (card) => filter.tags.every((tag) => card.tags.includes(tag)) && filter.terms.every((term) => card.words.includes(term));
    const chosen = ["kind", "category", "access", "pack"].filter((key) => form[key].value);
    let shown = 0;
    for (const card of cards) {
      const fits = chosen.every((key) => card.has(key, form[key].value)) && !(form.works.checked && card.has("held", host));
      const hidden = !(fits && hasWords(card));
      if (card.element.hidden !== hidden) card.element.hidden = hidden;
      card.box.checked = picks.has(card.pick);
      shown += !hidden;
    }
    sortCards(filter);
    text("shown", shown < cards.length ? `${number(shown)} of ${number(cards.length)}` : number(shown));
    const held = cards.filter((card) => !card.element.hidden && card.has("held", host)).length;
    text("held-here", held ? `, ${number(held)} held back on your host` : "");
    byId("nothing").hidden = shown > 0;
    byId("elsewhere").hidden = !form.filter.value.trim();
    byId("full-text").setAttribute("data-search", form.filter.value);
    for (const each of excluded) each.element.hidden = !hasWords(each);
  }

  // The picks of these cards, with all that they need. A set's loop also visits what is added during it.
  function withNeeds(chosen, host) {
    const whole = new Set(chosen.map((card) => card.pick));
    const needs = table("needs", host);
    for (const pick of whole) for (const need of needs.get(pick) ?? []) whole.add(need);
    return whole;
  }

  // What goes in each slot. The tool works out what the picks need, but curl has to be told.
  function listsOf(chosen, host) {
    const named = (picks, start) => picks.filter((pick) => pick.startsWith(start)).map((pick) => pick.slice(start.length));
    const personas = (picks) => picks.filter((pick) => !pick.includes(":"));
    const picks = chosen.map((card) => card.pick);
    const whole = [...withNeeds(chosen, host)];
    const paths = table("paths", host);
    // An agent of a read-only run cannot go in a project or be fetched singly, so it changes all the commands.
    const readers = whole.filter((pick) => table("runs", host).has(pick));
    return {
      picks,
      read_only_run: readers,
      any_run: readers.length ? [] : picks,
      personas: personas(picks),
      workflows: named(picks, "workflow:"),
      skills: named(picks, "skill:"),
      agents: personas(whole),
      commands: whole.flatMap((pick) => paths.get(pick) ?? []),
      folders: named(whole, "skill:"),
    };
  }

  // With no names, export would install everything. So a slot is never empty, and starts as a name that fails.
  function fill(commands, host, chosen) {
    commands.hidden = !chosen.length;
    commands.classList.toggle("many-picks", chosen.length > 10);
    const lists = listsOf(chosen, host);
    for (const part of commands.querySelectorAll(`[data-for~="${host}"] [data-part]`)) part.hidden = !lists[part.dataset.part].length;
    for (const slot of commands.querySelectorAll(`[data-for~="${host}"] [data-list]`)) {
      const names = lists[slot.dataset.list];
      if (!names.length) continue;
      slot.textContent = names.map((name) => slot.dataset.each.replace("*", name)).join(slot.dataset.between ?? " ");
      if (names.length <= 100) keepFlagsWhole(slot);
    }
  }

  function drawTray(host) {
    const picked = cards.filter((card) => card.box.checked);
    const held = picked.filter((card) => card.has("held", host));
    const usable = picked.filter((card) => !card.has("held", host));
    const whole = withNeeds(usable, host);
    const paidFor = cards.filter((card) => whole.has(card.pick));
    const sum = (key) => number(paidFor.reduce((total, card) => total + Number(card[key]), 0));
    const unenforced = held.filter((card) => card.has("unenforced", host));
    fill(byId("commands"), host, usable);
    fill(byId("all-the-same"), host, unenforced.length ? [...usable, ...unenforced] : []);
    const share = usable.length ? `, ${number(usable.length)} in the command` : ", but held back";
    text("picked", `${number(picked.length)} picked${held.length ? share : ""}`);
    text("brought", whole.size > usable.length ? `, bringing ${number(whole.size - usable.length)} more` : "");
    text("unenforced-count", number(unenforced.length));
    text("loaded", sum("loaded"));
    text("call", sum("call"));
    text("held-count", number(held.length));
    text("held-names", held.map((card) => card.name).join(", "));
    byId("left-out").hidden = !held.length;
    byId("cost").hidden = !usable.length;
    tray.hidden = shortcut.hidden = !picked.length;
    // A server refuses a very long address, so a great many picks cannot be shared.
    setQuery("pick", picked.length <= 100 ? picked.map((card) => card.pick) : []);
    if (picked.length && host) setQuery("host", [host]);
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
    decide(PICKS, cards.filter(isPicked).map((card) => card.pick).join(" "));
  }

  // The focus goes to a card that is in view, if it can to one that was picked, so that the page does not move.
  function clearPicks() {
    const inView = cards.filter(({ element }) => {
      const { top, height } = element.getBoundingClientRect();
      return height && top >= 0 && top < tray.getBoundingClientRect().top;
    });
    const near = inView.find((card) => card.box.checked) ?? inView[0];
    savePicks(() => false);
    handFocus(near?.box ?? byId("pick-shown"));
  }

  function takePicks() {
    const names = link.query.getAll("pick");
    const known = cards.map((card) => card.pick).filter((name) => names.includes(name));
    const unknown = names.filter((name) => !known.includes(name));
    if (known.length) adopt(PICKS, known.join(" "));
    if (unknown.length) link.faults.push(`The catalog does not offer these picks of the link: ${unknown.join(", ").slice(0, 200)}.`);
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
  on(shortcut, "click", () => ([...tray.querySelectorAll(".no-host select, .copyable button")].find((each) => each.offsetParent) ?? byId("unpick")).focus());
  on(byId("reset"), "click", () => (form.reset(), saveFilters(), handFocus(form.filter)));
  on(byId("pick-shown"), "click", ({ target }) => (target.after(shortcut), savePicks((card) => card.box.checked || !card.element.hidden)));
  on(byId("unpick"), "click", clearPicks);
  on(window, "popstate", () => (typing = false));
  on(document, "choice", draw);
  for (const pre of tray.querySelectorAll("pre")) pre.tabIndex = 0; // a long command scrolls
  new ResizeObserver(makeRoom).observe(tray);
  on(document, "link", takePicks);
  // Another theme's search opens on `?q=`, at its form's address if that has one.
  if (!document.querySelector("dialog#search")) {
    const field = document.querySelector("input[name=query], input[name=q], #mkdocs-search-query");
    byId("full-text").hidden = !field;
    on(byId("full-text"), "click", () => location.assign(`${field.form?.getAttribute("action") ?? ""}?q=${encodeURIComponent(form.filter.value)}`));
  }
  takePicks();
  restore();
})();
