// The manual's comforts: the explorer's theme, the open page's headings in the contents, and links to its neighbours.
// The style sheet alone chooses the page, so the manual can be read without this script.
(() => {
  const THEME_KEY = "fabricscope:theme";
  const root = document.documentElement;
  const headings = document.createElement("ul");

  function chosenTheme() {
    try {
      return localStorage.getItem(THEME_KEY);
    } catch {
      return null;
    }
  }

  function toggleTheme() {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    try {
      localStorage.setItem(THEME_KEY, root.dataset.theme);
    } catch {
      // Where storage is blocked, the choice lasts until the page is closed.
    }
  }

  /** @param {string} href @param {string | null} textContent */
  function link(href, textContent) {
    return Object.assign(document.createElement("a"), { href, textContent });
  }

  /** @param {Element} page */
  function listHeadings(page) {
    headings.replaceChildren();
    for (const heading of page.querySelectorAll("h2")) {
      const item = document.createElement("li");
      item.append(link(`#${heading.id}`, heading.textContent));
      headings.append(item);
    }
  }

  /** @param {HTMLAnchorElement | undefined} entry @param {string} rel */
  function neighbour(entry, rel) {
    return entry ? Object.assign(link(entry.hash, entry.textContent), { rel }) : "";
  }

  function followAddress() {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    const page = target?.closest("article") ?? document.querySelector("article");
    if (!page) return;
    document.title = `${page.querySelector("h1")?.textContent} · The Fabricscope manual`;
    const entries = [.../** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("nav > ul > li > a"))];
    const place = entries.findIndex((entry) => entry.hash === `#${page.id}`);
    for (const entry of entries) entry.removeAttribute("aria-current");
    entries[place].setAttribute("aria-current", "page");
    listHeadings(page);
    entries[place].after(headings);
    document.querySelector("footer")?.replaceChildren(neighbour(entries[place - 1], "prev"), neighbour(entries[place + 1], "next"));
    // What scrolls sideways must be within reach of the keyboard.
    for (const box of page.querySelectorAll("pre, table")) {
      if (box.scrollWidth > box.clientWidth) box.setAttribute("tabindex", "0");
    }
  }

  root.dataset.theme = chosenTheme() ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  addEventListener("hashchange", followAddress);
  addEventListener("DOMContentLoaded", () => {
    followAddress();
    document.getElementById("theme")?.addEventListener("click", toggleTheme);
    const contents = document.getElementById("contents");
    contents?.addEventListener("click", () => contents.togglePopover(false));
  });
})();
