// The front page: filters, sorting and picks. The URL holds their state, and `draw` makes the page match it.
(() => {
  const form = document.getElementById("filters");
  const list = document.getElementById("personas");
  const tray = document.getElementById("tray");
  const text = (id, value) => (document.getElementById(id).textContent = value);
  const number = (value) => value.toLocaleString("en");
  const cards = [...list.children].map((element) => ({
    element,
    ...element.dataset,
    box: element.querySelector("input"),
    words: `${element.dataset.name} ${element.querySelector("p").textContent} ${element.dataset.words}`.toLowerCase(),
    has: (key, value) => (element.dataset[key] ?? "").split(" ").includes(value),
  }));
  const orders = {
    "": () => 0,
    name: (a, b) => (a.name < b.name ? -1 : 1),
    call: (a, b) => a.call - b.call,
    loaded: (a, b) => a.loaded - b.loaded,
  };
  const fields = [...form.elements].filter((field) => field.name);
  let order = "";
  let typing = false;

  function matches(card, host, terms) {
    return (
      ["category", "access", "pack"].every((key) => !form[key].value || card.has(key, form[key].value)) &&
      !(form.works.checked && card.has("held", host)) &&
      terms.every((term) => card.words.includes(term))
    );
  }

  function drawCards(host, picks) {
    const terms = form.q.value.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const card of cards) {
      const hidden = !matches(card, host, terms);
      if (card.element.hidden !== hidden) card.element.hidden = hidden;
      card.box.checked = picks.has(card.name);
      shown += !hidden;
    }
    if (order !== form.sort.value) {
      order = form.sort.value;
      list.replaceChildren(...cards.toSorted(orders[order]).map((card) => card.element));
    }
    text("shown", shown < cards.length ? `${number(shown)} of ${number(cards.length)}` : number(shown));
    document.getElementById("nothing").hidden = shown > 0;
  }

  function drawTray(host) {
    const picked = cards.filter((card) => card.box.checked);
    const held = picked.filter((card) => card.has("held", host));
    const usable = picked.filter((card) => !card.has("held", host));
    const sum = (key) => number(usable.reduce((total, card) => total + Number(card[key]), 0));
    tray.hidden = !picked.length;
    text("picked", number(picked.length));
    text("loaded", sum("loaded"));
    text("call", sum("call"));
    text("left-out", held.map((card) => card.name).join(", "));
    document.getElementById("left-out").parentElement.hidden = !held.length;
    document.getElementById("commands").hidden = !usable.length; // with no names, export would install everything
    for (const slot of tray.querySelectorAll(`[data-for="${host}"] [data-each]`)) {
      slot.textContent = usable.map((card) => slot.dataset.each.replace("*", card.name)).join(" ");
    }
  }

  function draw() {
    const state = new URLSearchParams(location.search);
    for (const field of fields) {
      const value = state.get(field.name) ?? "";
      if (field.type === "checkbox") field.checked = Boolean(value);
      else if (field.value !== value) field.value = value;
      if (field.selectedIndex === -1) field.value = "";
    }
    const { host } = document.documentElement.dataset;
    drawCards(host, new Set(history.state ?? state.getAll("pick")));
    drawTray(host);
  }

  // A run of keystrokes is one step in the history.
  function save(isTyping = false) {
    const state = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const picks = cards.filter((card) => card.box.checked).map((card) => card.name);
    // A server refuses a very long address, so a great many picks are kept in the history alone.
    if (picks.length <= 100) for (const name of picks) state.append("pick", name);
    const url = Object.assign(new URL(location), { search: state });
    history[isTyping && typing ? "replaceState" : "pushState"](picks, "", url);
    typing = isTyping;
    draw();
  }

  function onClick(id, change) {
    document.getElementById(id).addEventListener("click", () => (change(), save()));
  }

  form.addEventListener("input", ({ target }) => save(target === form.q));
  form.addEventListener("submit", (event) => event.preventDefault());
  list.addEventListener("change", () => save());
  onClick("reset", () => form.reset());
  onClick("pick-shown", () => cards.forEach((card) => (card.box.checked ||= !card.element.hidden)));
  onClick("unpick", () => cards.forEach((card) => (card.box.checked = false)));
  addEventListener("popstate", () => ((typing = false), draw()));
  document.addEventListener("choice", draw);
  draw();
})();
