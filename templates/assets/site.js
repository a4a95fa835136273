// What every page shares: the visitor's choices of host, scope, shell and colours, copy buttons and downloads.
// It runs before the page is drawn, so that another host's text never flashes by.
(() => {
  const script = document.currentScript;
  const html = document.documentElement;
  const hosts = script.dataset.hosts.split(" ");
  const shells = navigator.userAgent.includes("Windows") ? ["powershell", "sh"] : ["sh", "powershell"];
  // The first of each is the default. Where there are several hosts, it is none.
  const allowed = { host: hosts.length > 1 ? ["", ...hosts] : hosts, scope: ["project", "global"], shell: shells, scheme: ["auto", "light", "dark"] };
  const root = new URL("..", script.src).href;
  const all = (selector) => document.querySelectorAll(selector);
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const rules = document.getElementById("pc-rules") ?? document.head.appendChild(create("style", { id: "pc-rules" }));

  // A theme that swaps pages in place runs this once for each, so the last page's listeners must go.
  const earlier = window.personaCatalog;
  earlier?.listeners.abort();
  const listeners = new AbortController();
  const on = (target, type, listener, capture = false) => target.addEventListener(type, listener, { capture, signal: listeners.signal });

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

  // A link that is followed brings its host and picks. An address that Back or a reload returns to has old ones.
  // The browser says how it came to a document. For a page that a theme swaps in, the last page says so.
  const path = location.pathname;
  const [load] = performance.getEntriesByType("navigation");
  const trail = earlier?.trail ?? { returned: /back_forward|reload/.test(load?.type) && load.name.split("#")[0] === location.href.split("#")[0] };
  const link = {};

  // What links have replaced is stored beside the choices, so that Undo lasts as long as they do.
  const REPLACED = `replaced.${root}`;
  const replaced = () => JSON.parse(remembered(REPLACED) || "{}");
  const setReplaced = (name, old) => remembered(REPLACED, JSON.stringify({ ...replaced(), [name]: old }));

  function adopt(name, value) {
    const present = remembered(name);
    if (link.isOld && typeof present === "string") return;
    const own = replaced()[name] ?? present;
    setReplaced(name, own && own !== value ? own : undefined);
    remembered(name, value);
  }

  // The visitor's own choice, which leaves nothing to undo.
  function decide(name, value) {
    setReplaced(name, undefined);
    remembered(name, value);
    restore();
  }

  function readLink() {
    Object.assign(link, { query: new URLSearchParams(location.search), isOld: trail.returned, faults: [] });
    const host = link.query.get("host");
    if (hosts.includes(host)) adopt("host", host);
    else if (host) link.faults.push("This link names a host that the catalog does not have.");
    document.dispatchEvent(new Event("link"));
    restore();
  }

  // Whatever a link does besides opening the page is said at the top, until the visitor undoes or keeps it.
  function tell() {
    const note = document.getElementById("from-link");
    if (!note) return;
    const changes = Object.entries(replaced()).map(([name, old]) =>
      name === "host" ? `A link changed your host from ${old} to ${remembered("host")}.` : "The picks of a link replaced yours.",
    );
    const words = [...changes, ...link.faults].join(" ");
    if (note.firstElementChild.textContent !== words) note.firstElementChild.textContent = words;
    note.lastElementChild.hidden = !changes.length;
    note.hidden = !words;
  }

  function settle(undo) {
    if (undo) for (const [name, old] of Object.entries(replaced())) remembered(name, old);
    remembered(REPLACED, "");
    link.faults = [];
    restore();
  }

  // A button that goes away when it is pressed hands the focus on: to `next`, or else to the page's heading.
  function handFocus(next = document.querySelector(".pc h1")) {
    if (next?.tabIndex < 0) next.tabIndex = -1;
    next?.focus({ preventScroll: next.tabIndex < 0 });
  }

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
      .pc [data-under]:not([data-under="${shell}"]) { display: none !important; }`;
    if (host) rules.textContent += `
      .pc .by-host tr > :nth-child(${hosts.indexOf(host) + 2}) { background: var(--tint) !important; }
      @media (max-width: 600px) { .pc .yours tr > :not(:first-child, :nth-child(${hosts.indexOf(host) + 2})) { display: none; } }`;
    for (const select of all("select[data-choice]")) select.value = html.dataset[select.dataset.choice];
    for (const table of host ? all(".by-host") : []) {
      const [first, ...columns] = table.rows[0].cells;
      const frame = table.parentElement;
      const column = columns[hosts.indexOf(host)];
      frame.scrollLeft = column.offsetLeft + column.offsetWidth > frame.clientWidth ? column.offsetLeft - first.offsetWidth : 0;
    }
    unboxTables();
    tell();
    if (host && remembered("host") === host && document.querySelector(".pc [data-for]")) setQuery("host", [host]);
    document.dispatchEvent(new Event("choice"));
  }

  // A matrix needs a frame that scrolls only while it is too wide for the page.
  function unboxTables() {
    for (const { parentElement: frame, offsetWidth } of all(".pc .matrix")) frame.classList.toggle("fits", offsetWidth <= frame.offsetWidth);
  }

  // On a phone each row stands by itself, so a cell carries its heading. Prose, or a row's one value, needs none.
  function labelCells(table) {
    const heads = table.rows[0].cells;
    for (const row of table.tBodies[0]?.rows ?? []) {
      let column = 0;
      for (const cell of row.cells) {
        if (column && heads.length > 2 && cell.colSpan === 1 && heads[column]?.matches(":not(.wide)")) cell.dataset.label = heads[column].textContent;
        column += cell.colSpan;
      }
    }
    table.classList.add("stacked");
  }

  function restore() {
    for (const [name, values] of Object.entries(allowed)) {
      html.dataset[name] = values.find((value) => value === remembered(name)) ?? values[0];
    }
    show();
  }

  // A guide is about one host, so another host leads to its own guide, where the picker has the focus again.
  function choose(name, value) {
    decide(name, value);
    if (name === "host" && document.querySelector("[data-guide]")) location.assign(`${root}pairing/${value}/index.html?host=${value}#your-host`);
  }

  function press(button) {
    const { use, settles, opens } = button.dataset;
    if (use) decide("host", use);
    if (settles) settle(settles === "undo");
    if (use || settles) handFocus();
    if (opens) {
      const choices = document.getElementById(opens);
      choices.hidden = !choices.hidden;
      button.setAttribute("aria-expanded", !choices.hidden);
      choices.querySelector("button").focus();
    }
  }

  function clicked({ target, defaultPrevented }) {
    const control = target.closest("a, .pc button");
    if (control?.matches("button")) press(control);
    // For a link to the page that is open, a theme that swaps pages changes only the address.
    else if (defaultPrevented && control?.href === location.href && location.pathname === path) readLink();
  }

  // The question is at the top, and this stands where the answer will show.
  function pointToQuestion() {
    const hint = document.getElementById("host-hint");
    if (hint) document.querySelector(".pc div[data-for]:not(#starter *, .tray *)")?.before(hint.content);
  }

  // A browser may break a line after any hyphen, or before a flag's value. A word too long for a line breaks at a slash.
  function whole(...parts) {
    const span = create("span", { className: "word" });
    span.append(...parts);
    return span;
  }

  function keepFlagsWhole(element) {
    const word = (text) => whole(...(text.includes("/") ? text.split(/(?<=[^:/]\/)/).map((part) => whole(part)) : [text]));
    element.normalize();
    for (const node of [...element.childNodes]) {
      if (node.nodeType !== Node.TEXT_NODE) keepFlagsWhole(node);
      else if (/[-/]/.test(node.data)) {
        node.replaceWith(...node.data.split(/((?:--[\w-]+ (?![\s-]))?\S+)/).map((text) => (/[-/]/.test(text) ? word(text) : text)));
      }
    }
  }

  // A page spells out hidden characters, but what is copied or saved has the characters themselves.
  // `innerText` will not do: Firefox leaves marks of direction out of it.
  function trueText(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.matches("mark[data-codes]")) return node.dataset.codes.split(" ").map((code) => String.fromCodePoint(code)).join("");
    return getComputedStyle(node).display === "none" ? "" : [...node.childNodes].map(trueText).join("");
  }

  // For a box that its button could only select.
  function copySelected(event) {
    const { anchorNode: box, isCollapsed } = getSelection();
    if (isCollapsed || !box.matches?.(".copyable > pre") || !box.querySelector("mark[data-codes]")) return;
    event.clipboardData.setData("text/plain", trueText(box));
    event.preventDefault();
  }

  function addCopyButton(pre) {
    const frame = create("div", { className: "copyable" });
    const button = create("button", { type: "button", textContent: "Copy" });
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(trueText(pre)); // without the other scope's words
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
      const text = trueText(document.querySelector(`[data-file="${anchor.dataset.saves}"]`));
      anchor.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    }
    for (const anchor of all('a[download$=".zip"]')) anchor.download = "";
    for (const slot of all("[data-from-disk]")) slot.textContent = slot.dataset.fromDisk;
  }

  function fillIn() {
    // Commands name the address that the site is really read from, with nothing left in it that a shell would act on.
    const encode = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
    for (const slot of all("[data-site-url]")) slot.replaceWith(root.replace(/[!$&'()*,;|^[\]]/g, encode));
    for (const slot of all("[data-prompt]")) {
      slot.replaceChildren();
      for (const node of document.getElementById("prompt-text").childNodes) slot.append(node.cloneNode(true));
    }
    for (const offer of all("[data-only-at]")) {
      if (offer.dataset.onlyAt === root || (offer.dataset.onlyAt === "any server" && root.startsWith("http"))) continue;
      if (offer.open) offer.nextElementSibling?.setAttribute("open", "");
      offer.remove();
    }
    document.getElementById(location.hash.slice(1))?.querySelector("[data-unzip]")?.setAttribute("open", "");
    if (location.protocol === "file:") downloadFromDisk();
    all(".pc pre.command:not(.long), .pc .manual pre, .pc p > code").forEach(keepFlagsWhole);
    all(".pc pre.command, .pc .manual pre").forEach(addCopyButton);
    all(".pc .scroll > table:not(.matrix)").forEach(labelCells);
    const current = document.querySelector(".top nav [aria-current]");
    current?.parentElement.scrollTo(current.offsetLeft - innerWidth / 2, 0);
    pointToQuestion();
    show();
    if (location.hash === "#your-host") document.getElementById("your-host").focus();
    // Loaded from here, since a theme that swaps pages in place runs their scripts in any order.
    document.querySelector(".pc .tray")?.after(create("script", { src: `${root}assets/catalog.js` }));
  }

  window.personaCatalog = { listeners, trail, on, remembered, link, adopt, decide, restore, handFocus, setQuery, root, keepFlagsWhole };
  on(document, "change", ({ target }) => target.dataset.choice && choose(target.dataset.choice, target.value));
  on(document, "click", ({ target }) => target.closest("a") && (trail.returned = false), true);
  on(window, "popstate", () => (trail.returned = true));
  on(document, "click", clicked);
  on(document, "copy", copySelected);
  on(window, "resize", unboxTables);
  for (const type of ["pageshow", "popstate", "storage"]) on(window, type, restore); // choices outlast Back
  readLink();
  if (document.readyState === "loading") on(document, "DOMContentLoaded", fillIn);
  else fillIn();
})();
