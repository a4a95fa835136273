// Full-text search. Pagefind and its index are fetched on the first query, not before.
// A click on any element with `data-search="some words"` opens it with that query.
(() => {
  const script = document.currentScript;
  const site = new URL(script.dataset.site, location);
  const dialog = document.querySelector("dialog#search");
  const [input, status, list] = ["input", "[role=status]", "ul"].map((selector) => dialog.querySelector(selector));
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const SHOWN = 20;
  const spaced = (text) => ` ${text} `.toLowerCase().replace(/[\p{L}\p{N}]+/gu, " $& ").replace(/[\s"]+/g, " ");
  let loading, searching, failures = 0;

  // An excerpt is text with `<mark>` around each hit and angle brackets escaped. It never goes in as HTML.
  function excerpt(html) {
    const parts = html.split(/<\/?mark>/).map((part) => part.replaceAll("&lt;", "<").replaceAll("&gt;", ">"));
    return parts.map((part, index) => (index % 2 ? element("mark", { textContent: part }) : part));
  }

  function entry(page) {
    const path = page.raw_url.replace(/(\/|\.folder\.html)$/, "/index.html");
    const link = element("a", { href: new URL(`.${path}`, site).href });
    const title = element("strong", { textContent: page.meta.title });
    if (page.filters.status) title.append(" ", element("span", { className: "badge held", textContent: "excluded" }));
    const text = element("span", { className: "small" });
    // An excerpt from the top of a page starts with the title, or its end.
    const opening = page.excerpt.replace(/<\/?mark>/g, "").split(". ")[0];
    const titleWords = ` ${page.meta.title}`.endsWith(` ${opening}`) ? opening.split(" ").length : 0;
    text.append(...excerpt(page.excerpt.split(" ").slice(titleWords).join(" ")));
    link.append(title, text);
    const item = element("li");
    item.append(link);
    return item;
  }

  async function load() {
    const folder = new URL("../pagefind/", script.src);
    const pagefind = await import(`${folder}pagefind.js?${failures}`); // a browser remembers a failed import
    const parts = await (await fetch(`${folder}parts.json`)).json(); // a large site has several indexes
    await Promise.all(parts.map((part) => pagefind.mergeIndex(`${folder.pathname}${part}`)));
    return pagefind;
  }

  // The items of that name, then pages with the phrase, then pages with its words. Excluded ones close each group.
  async function find(query) {
    const pagefind = await (loading ??= load());
    const results = async (term, filters) => (await pagefind.search(term, { filters })).results;
    const words = query.toLowerCase().replaceAll('"', " ").trim().split(/\s+/);
    const [excluded, ...groups] = await Promise.all([
      results(null, { status: "excluded" }),
      results(null, { name: words.join("-").replace(/^[/$@]/, "") }),
      words.length > 1 ? results(`"${words.join(" ")}"`) : [],
      results(query),
    ]);
    if (query !== input.value) return {}; // Pagefind keeps one excerpt for each page, which an old query would replace
    const out = new Set(excluded.map(({ id }) => id));
    const found = new Map();
    for (const result of groups.flatMap((group) => group.sort((a, b) => out.has(a.id) - out.has(b.id)))) {
      if (!found.has(result.id)) found.set(result.id, result);
    }
    const pages = await Promise.all([...found.values()].slice(0, SHOWN).map((result) => result.data()));
    // To Pagefind, "similar name" is also the phrase "similar names".
    const isExact = (page) => words.length > 1 && spaced(page.content).includes(spaced(query));
    const first = pages.filter((page, index) => index < groups[0].length || isExact(page));
    return { count: found.size, pages: [...new Set([...first, ...pages])] };
  }

  async function search() {
    const query = input.value;
    let pages = [], count, said = "";
    try {
      if (query.trim()) {
        ({ pages, count } = await find(query));
        said = `${count} page${count === 1 ? "" : "s"}${count > SHOWN ? `; the best ${SHOWN} are shown` : ""}`;
      }
    } catch {
      loading?.then((pagefind) => pagefind.destroy()).catch(() => {});
      loading = undefined;
      failures += 1;
      said = "The search index did not load. Check your connection, or reload the page.";
    }
    if (query !== input.value) return;
    list.replaceChildren(...pages.map(entry));
    status.textContent = said;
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
    const query = input.value;
    await searching;
    if (query === input.value && dialog.open) list.querySelector("a")?.click();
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
    else if (event.key === "Enter" && event.target === input) openFirst();
    else if (event.key === "Escape") dialog.close(); // a search field would only empty itself
    else return;
    event.preventDefault();
  });
})();
