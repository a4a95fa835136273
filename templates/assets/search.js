// The search dialog. finder.js, Pagefind and its index are fetched on the first query, not before.
// A click on any element with `data-search="some words"` opens it with that query.
(() => {
  const script = document.currentScript;
  const site = new URL(script.dataset.site, location);
  const dialog = document.querySelector("dialog#search");
  const [input, status, list] = ["input", "[role=status]", "ul"].map((selector) => dialog.querySelector(selector));
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const SHOWN = 20;
  const SLOW_AFTER = 3000;
  let loading, searching, attempts = 0, turn = 0, isStuck = false;

  // An excerpt is text with `<mark>` around each hit and angle brackets escaped. It never goes in as HTML.
  function excerpt(html) {
    const parts = html.split(/<\/?mark>/).map((part) => part.replaceAll("&lt;", "<").replaceAll("&gt;", ">"));
    return parts.map((part, index) => (index % 2 ? element("mark", { textContent: part }) : part));
  }

  function entry(page) {
    const link = element("a", { href: new URL(`.${page.path}`, site).href });
    const title = element("strong", { textContent: page.title });
    if (page.status) title.append(" ", element("span", { className: "badge held", textContent: page.status }));
    const text = element("span", { className: "small" });
    text.append(...excerpt(page.excerpt));
    link.append(title, text);
    const item = element("li");
    item.append(link);
    return item;
  }

  async function load() {
    const { openIndex } = await import(new URL(`finder.js?${attempts}`, script.src)); // a browser remembers a failed import
    return openIndex(new URL("../pagefind/", script.src), attempts);
  }

  function forgetIndex() {
    loading?.then((index) => index.close()).catch(() => {});
    loading = undefined;
    attempts += 1;
  }

  function tally({ exact, near }) {
    const pages = `${exact} page${exact === 1 ? "" : "s"}`;
    const nearMatches = `${near} near match${near === 1 ? "" : "es"}`;
    const best = exact + near > SHOWN ? `; the best ${SHOWN} are shown` : "";
    if (!near) return pages + best;
    return (exact ? `${pages}, and ${nearMatches}` : `No page has exactly that. ${nearMatches}`) + best;
  }

  function show(said, pages = []) {
    const entries = (isNear) => pages.filter((page) => page.isNear === isNear).map(entry);
    const near = entries(true);
    if (near.length) near.unshift(element("li", { className: "near small", textContent: "Near matches" }));
    list.replaceChildren(...entries(false), ...near);
    status.textContent = said;
  }

  async function search() {
    const query = input.value, mine = ++turn;
    const isLatest = () => mine === turn;
    const saySlow = () => {
      isStuck = true;
      show("The search index is slow to load. Wait, or press Enter to try again.");
    };
    const timers = [
      setTimeout(() => isLatest() && show("Searching…"), 300),
      setTimeout(() => isLatest() && saySlow(), SLOW_AFTER),
    ];
    isStuck = false;
    list.ariaBusy = true;
    try {
      const found = query.trim() && (await (await (loading ??= load())).find(query, SHOWN, isLatest));
      if (!isLatest()) return;
      isStuck = false;
      show(found ? tally(found) : "", found?.pages);
    } catch {
      if (!isLatest()) return;
      forgetIndex();
      isStuck = true;
      show("The search index did not load. Check your connection, then press Enter to try again.");
    } finally {
      timers.forEach(clearTimeout);
      if (isLatest()) list.ariaBusy = false;
    }
  }

  function tryAgain() {
    forgetIndex();
    show("Searching…");
    searching = search();
  }

  function open(query) {
    dialog.showModal();
    if (query !== undefined && !input.disabled) {
      input.value = query;
      list.replaceChildren();
      searching = search();
    }
    input.select();
  }

  // What is on show may still be the last query's.
  async function openFirst() {
    const mine = turn;
    await searching;
    if (mine === turn && dialog.open) list.querySelector("a")?.click();
  }

  if (location.protocol === "file:") {
    input.disabled = true;
    status.textContent = "Full-text search needs a web server. Run `python -m http.server` in this folder.";
  }
  input.addEventListener("input", () => (searching = search()));
  document.addEventListener("click", ({ target }) => {
    const opener = target.closest("#open-search, [data-search]");
    if (opener) open(opener.dataset.search);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input[type=search]")) return;
    event.preventDefault();
    open();
  });
  dialog.addEventListener("click", ({ target }) => target.matches("button") && dialog.close());
  dialog.addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input) (isStuck ? tryAgain : openFirst)();
    else if (event.key === "Escape") dialog.close(); // a search field would only empty itself
    else return;
    event.preventDefault();
  });
})();
