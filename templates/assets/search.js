// Full-text search. Pagefind and its index are fetched on the first query, not before.
(() => {
  const script = document.currentScript;
  const site = new URL(script.dataset.site, location);
  const dialog = document.getElementById("search");
  const [input, status, list] = ["input", "[role=status]", "ul"].map((selector) => dialog.querySelector(selector));
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const SHOWN = 20;
  let loading;

  // An excerpt is text with `<mark>` around each hit and angle brackets escaped. It never goes in as HTML.
  function excerpt(html) {
    const parts = html.split(/<\/?mark>/).map((part) => part.replaceAll("&lt;", "<").replaceAll("&gt;", ">"));
    return parts.map((part, index) => (index % 2 ? element("mark", { textContent: part }) : part));
  }

  function entry(page) {
    const link = element("a", { href: new URL(`.${page.raw_url}`, site).href.replace(/\/$/, "/index.html") });
    const text = element("span", { className: "small" });
    text.append(...excerpt(page.excerpt));
    link.append(element("strong", { textContent: page.meta.title }), text);
    const item = element("li");
    item.append(link);
    return item;
  }

  async function load() {
    const folder = new URL("../pagefind/", script.src);
    const pagefind = await import(`${folder}pagefind.js`);
    const parts = await (await fetch(`${folder}parts.json`)).json(); // a large site has several indexes
    await Promise.all(parts.map((part) => pagefind.mergeIndex(`${folder.pathname}${part}`)));
    return pagefind;
  }

  async function search() {
    const query = input.value;
    const pagefind = await (loading ??= load());
    const { results } = await pagefind.search(query);
    const pages = await Promise.all(results.slice(0, SHOWN).map((result) => result.data()));
    if (query !== input.value) return;
    list.replaceChildren(...pages.map(entry));
    const found = `${results.length} page${results.length === 1 ? "" : "s"}`;
    status.textContent = query.trim() && (results.length > SHOWN ? `${found}; the best ${SHOWN} are shown` : found);
  }

  if (location.protocol === "file:") {
    input.disabled = true;
    status.textContent = "Full-text search needs a web server. Run `python -m http.server` in this folder.";
  }
  input.addEventListener("input", () =>
    search().catch(() => {
      loading = undefined;
      status.textContent = "The search index did not load.";
    }),
  );
  document.getElementById("open-search").addEventListener("click", () => dialog.showModal());
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input[type=search]")) return;
    event.preventDefault();
    dialog.showModal();
    input.select();
  });
  dialog.addEventListener("click", ({ target }) => target.matches("button") && dialog.close());
  dialog.addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (event.key === "Escape") dialog.close(); // a search field would only empty itself
    else return;
    event.preventDefault();
  });
})();
