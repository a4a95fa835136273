// What every page shares: the visitor's choices of host, scope and colours, and copy buttons.
// It runs before the page is drawn, so that another host's text never flashes by.
(() => {
  const script = document.currentScript;
  const html = document.documentElement;
  const hosts = script.dataset.hosts.split(" ");
  const allowed = { host: hosts, scope: ["project", "global"], scheme: ["auto", "light", "dark"] };
  const rules = document.head.appendChild(document.createElement("style"));
  const all = (selector) => document.querySelectorAll(selector);

  // Storage throws where a browser blocks it; a choice then lasts for the page.
  function remembered(name, value) {
    try {
      if (value) localStorage.setItem(`persona-catalog.${name}`, value);
      return localStorage.getItem(`persona-catalog.${name}`);
    } catch {
      return html.dataset[name];
    }
  }

  function show() {
    const { host, scope } = html.dataset;
    rules.textContent = `
      .pc [data-for]:not([data-for~="${host}"]), .pc [data-in]:not([data-in="${scope}"]) { display: none !important; }
      .pc .by-host tr > :nth-child(${hosts.indexOf(host) + 2}) { background: var(--tint) !important; }`;
    for (const select of all("select[data-choice]")) select.value = html.dataset[select.dataset.choice];
    for (const table of all(".by-host")) {
      const [first, ...columns] = table.rows[0].cells;
      const frame = table.parentElement;
      const column = columns[hosts.indexOf(host)];
      frame.scrollLeft = column.offsetLeft + column.offsetWidth > frame.clientWidth ? column.offsetLeft - first.offsetWidth : 0;
    }
    document.dispatchEvent(new Event("choice"));
  }

  function restore() {
    for (const [name, values] of Object.entries(allowed)) {
      html.dataset[name] = values.find((value) => value === remembered(name)) ?? values[0];
    }
    show();
  }

  function choose(name, value) {
    html.dataset[name] = value;
    remembered(name, value);
    show();
  }

  function addCopyButton(pre) {
    const frame = Object.assign(document.createElement("div"), { className: "copyable" });
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(pre.textContent);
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

  function fillIn() {
    // Commands name the address that the site is really read from, with nothing left in it that a shell would act on.
    const encode = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
    const root = new URL("..", script.src).href.replace(/[!$&'()*;|^]/g, encode);
    for (const slot of all("[data-site-url]")) slot.textContent = root;
    for (const slot of all("[data-prompt]")) slot.textContent = document.getElementById("prompt-text").content.textContent;
    all(".pc pre.command, .pc .manual pre").forEach(addCopyButton);
    show();
  }

  document.addEventListener("change", ({ target }) => target.dataset.choice && choose(target.dataset.choice, target.value));
  addEventListener("pageshow", restore); // Back can bring a page that was drawn before the choice changed
  addEventListener("storage", restore);
  restore();
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", fillIn);
  else fillIn(); // a theme that swaps pages in place runs this afterwards
})();
