// What every page shares: the visitor's choices of host, scope, shell and colours, copy buttons and downloads.
// It runs before the page is drawn, so that another host's text never flashes by.
(() => {
  const script = document.currentScript;
  const html = document.documentElement;
  const hosts = script.dataset.hosts.split(" ");
  const shells = navigator.userAgent.includes("Windows") ? ["powershell", "sh"] : ["sh", "powershell"];
  const allowed = { host: hosts, scope: ["project", "global"], shell: shells, scheme: ["auto", "light", "dark"] };
  const root = new URL("..", script.src).href;
  const all = (selector) => document.querySelectorAll(selector);
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const rules = document.getElementById("pc-rules") ?? document.head.appendChild(create("style", { id: "pc-rules" }));

  // A theme that swaps pages in place runs this once for each, so the last page's listeners must go.
  const earlier = window.personaCatalog;
  earlier?.listeners.abort();
  const listeners = new AbortController();
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal: listeners.signal });

  // Storage throws where a browser blocks it; a choice then lasts for the page.
  const unstored = {};
  function remembered(name, value) {
    if (value !== undefined) unstored[name] = value;
    try {
      if (value !== undefined) localStorage.setItem(`persona-catalog.${name}`, value);
      return localStorage.getItem(`persona-catalog.${name}`) ?? unstored[name];
    } catch {
      return unstored[name];
    }
  }

  // A link that is followed brings its host and picks. An address that Back returns to has old ones.
  const returned = earlier || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const link = new URLSearchParams(returned ? "" : location.search);

  // The history's state is the theme's, so it is passed on as it is.
  function setQuery(name, values) {
    const url = new URL(location);
    url.searchParams.delete(name);
    for (const value of values) url.searchParams.append(name, value);
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }

  function show() {
    const { host, scope, shell } = html.dataset;
    rules.textContent = `
      .pc [data-for]:not([data-for~="${host}"]), .pc [data-unless="${host}"], .pc [data-in]:not([data-in="${scope}"]),
      .pc [data-under]:not([data-under="${shell}"]) { display: none !important; }
      .pc .by-host tr > :nth-child(${hosts.indexOf(host) + 2}) { background: var(--tint) !important; }`;
    for (const select of all("select[data-choice]")) select.value = html.dataset[select.dataset.choice];
    for (const table of all(".by-host")) {
      const [first, ...columns] = table.rows[0].cells;
      const frame = table.parentElement;
      const column = columns[hosts.indexOf(host)];
      frame.scrollLeft = column.offsetLeft + column.offsetWidth > frame.clientWidth ? column.offsetLeft - first.offsetWidth : 0;
    }
    if (remembered("host") === host && document.querySelector(".pc [data-for]")) setQuery("host", [host]);
    document.dispatchEvent(new Event("choice"));
  }

  function restore() {
    for (const [name, values] of Object.entries(allowed)) {
      html.dataset[name] = values.find((value) => value === remembered(name)) ?? values[0];
    }
    show();
  }

  function choose(name, value) {
    remembered(name, value);
    restore();
  }

  // A browser may break a line after any hyphen, which would split `--host` in two.
  function keepFlagsWhole(element) {
    for (const node of [...element.childNodes]) {
      if (node.nodeType !== Node.TEXT_NODE) keepFlagsWhole(node);
      else if (node.data.includes("-")) {
        const word = (text) => (/^\S*-/.test(text) ? create("span", { className: "word", textContent: text }) : text);
        node.replaceWith(...node.data.split(/(\s+)/).map(word));
      }
    }
  }

  function addCopyButton(pre) {
    const frame = create("div", { className: "copyable" });
    const button = create("button", { type: "button", textContent: "Copy" });
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(pre.innerText); // without the other scope's words
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(pre); // there is no clipboard on a plain http:// origin
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    pre.replaceWith(frame);
    frame.append(pre, button);
  }

  // From disk a browser ignores `download`: it opens a text file, and saves a zip under the zip's own name.
  function downloadFromDisk() {
    for (const anchor of all("a[data-saves]")) {
      const text = document.querySelector(`[data-file="${anchor.dataset.saves}"]`).textContent;
      anchor.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    }
    for (const anchor of all('a[download$=".zip"]')) anchor.download = "";
    for (const slot of all("[data-from-disk]")) slot.textContent = slot.dataset.fromDisk;
  }

  function fillIn() {
    // Commands name the address that the site is really read from, with nothing left in it that a shell would act on.
    const encode = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
    for (const slot of all("[data-site-url]")) slot.textContent = root.replace(/[!$&'()*,;|^[\]]/g, encode);
    for (const slot of all("[data-prompt]")) slot.textContent = document.getElementById("prompt-text").textContent;
    for (const offer of all("[data-only-at]")) {
      if (offer.dataset.onlyAt === root || (offer.dataset.onlyAt === "any server" && root.startsWith("http"))) continue;
      if (offer.open) offer.nextElementSibling?.setAttribute("open", "");
      offer.remove();
    }
    document.getElementById(location.hash.slice(1))?.querySelector("[data-unzip]")?.setAttribute("open", "");
    if (location.protocol === "file:") downloadFromDisk();
    all(".pc pre.command:not(.long), .pc .manual pre, .pc p > code").forEach(keepFlagsWhole);
    all(".pc pre.command, .pc .manual pre").forEach(addCopyButton);
    show();
    // Loaded from here, since a theme that swaps pages in place runs their scripts in any order.
    document.querySelector(".pc .tray")?.after(create("script", { src: `${root}assets/catalog.js` }));
  }

  window.personaCatalog = { listeners, on, remembered, link, setQuery, root, keepFlagsWhole };
  on(document, "change", ({ target }) => target.dataset.choice && choose(target.dataset.choice, target.value));
  on(document, "click", ({ target }) => target.dataset.use && choose("host", target.dataset.use));
  for (const type of ["pageshow", "popstate", "storage"]) on(window, type, restore); // choices outlast Back
  if (hosts.includes(link.get("host"))) remembered("host", link.get("host"));
  restore();
  if (document.readyState === "loading") on(document, "DOMContentLoaded", fillIn);
  else fillIn();
})();
