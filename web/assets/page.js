// Builds the page from its blocks. Text goes in only as text nodes, never as markup.
"use strict";

const gridq = {
  // For each type of block, a function from the block to its element.
  blocks: {},

  // Okabe and Ito's colours, which stay apart for colour-blind readers; then a few more.
  colours: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
            "#6a4c93", "#8c6d31", "#c9bd1f", "#5b6675", "#90be6d", "#1c2430"],

  colour(index) {
    return this.colours[index % this.colours.length];
  },

  failure: "#b3261e",

  // Black or white, whichever can be read on a colour like "#0072b2".
  inkOn(colour) {
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#1c2430" : "#fff";
  },

  element(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  },

  // Makes `old` like `fresh` and keeps its nodes, and with them typed text, focus and scroll.
  patch(old, fresh) {
    if (old.nodeName !== fresh.nodeName) {
      old.replaceWith(fresh);
    } else if (old.nodeType === Node.TEXT_NODE) {
      if (!fresh.data.startsWith(old.data)) old.data = fresh.data;
      else if (fresh.length > old.length) old.appendData(fresh.data.slice(old.length));
    } else {
      for (const name of old.getAttributeNames()) {
        if (!fresh.hasAttribute(name)) old.removeAttribute(name);
      }
      for (const { name, value } of fresh.attributes) {
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      }
      const follows = old.matches(".follows") &&
        old.scrollTop + old.clientHeight >= old.scrollHeight - 4;
      const [had, wanted] = [[...old.childNodes], [...fresh.childNodes]];
      wanted.forEach((child, at) => (had[at] ? this.patch(had[at], child) : old.append(child)));
      had.slice(wanted.length).forEach((child) => child.remove());
      if (follows) old.scrollTop = old.scrollHeight;
    }
  },

  // A block is known by its type and title, so one that comes or goes disturbs no other.
  show(parent, blocks) {
    const discard = (element) => {
      for (const canvas of element.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
      element.remove();
    };
    const seen = new Map();
    const keys = blocks.map(({ type, title, data }) => {
      const key = `${type} ${title ?? data?.title ?? ""}`;
      return `${key} ${seen.set(key, (seen.get(key) ?? 0) + 1).get(key)}`;
    });
    [...parent.children].filter(({ key }) => !keys.includes(key)).forEach(discard);
    blocks.forEach((block, index) => {
      const [key, source] = [keys[index], JSON.stringify(block)];
      const old = [...parent.children].find((child) => child.key === key);
      if (old?.source === source) return;
      const fresh = Object.assign(this.blocks[block.type](block), { key, source });
      if (old && !fresh.querySelector("canvas")) {
        this.patch(Object.assign(old, { source }), fresh);
        return;
      }
      parent.insertBefore(fresh, old ?? parent.children[index] ?? null);
      if (old) discard(old);
      for (const log of fresh.querySelectorAll(".follows")) log.scrollTop = log.scrollHeight;
    });
  },

  // Asks for newer blocks for as long as the page is open, and says how old those shown are.
  keepFresh(main, first) {
    const every = 1000 * main.dataset.refreshEvery;
    const outageIn = (blocks) => blocks.find(({ type }) => type === "outage")?.data;
    const silence = "The server does not answer.";
    let updated = Date.now();
    let problem = null;
    let hasFigures = !outageIn(first);
    const tell = () => {
      const age = Math.round((Date.now() - updated) / 1000);
      const ago = age < 120 ? `${age} s ago` : `${Math.round(age / 60)} min ago`;
      const cause = problem ?? (1000 * age > 2.5 * every ? silence : null);
      const trouble = document.getElementById("trouble");
      trouble.hidden = cause === null;
      trouble.textContent = cause === null ? "" : `${cause} This is how things stood ${ago}.`;
      main.classList.toggle("stale", cause !== null);
      document.getElementById("freshness").textContent = `Updated ${ago}`;
    };
    const refresh = async () => {
      const blocks = await fetch(main.dataset.refreshFrom, { cache: "no-store" })
        .then((answer) => (answer.ok ? answer.json() : null))
        .catch(() => null);
      setTimeout(refresh, every);
      problem = blocks === null ? silence : (hasFigures && outageIn(blocks)) || null;
      if (problem === null) {
        updated = Date.now();
        hasFigures = !outageIn(blocks);
        this.show(main, blocks);
      }
      tell();
    };
    setTimeout(refresh, every);
    setInterval(tell, 1000);
    tell();
  },

  start() {
    const main = document.querySelector("main");
    const blocks = JSON.parse(document.getElementById("blocks").textContent);
    this.show(main, blocks);
    if (main.dataset.refreshFrom) this.keepFresh(main, blocks);
  },
};

gridq.blocks.lead = ({ text }) => gridq.element("p", "card lead", text);

gridq.blocks.alarm = ({ text }) => gridq.element("p", "alarm", text);

gridq.blocks.heading = ({ text }) => gridq.element("h2", "", text);

gridq.blocks.note = ({ text }) => gridq.element("p", "note", text);

gridq.blocks.figures = ({ figures }) =>
  gridq.element("div", "figures", ...figures.map(([value, label]) =>
    gridq.element("div", "card", gridq.element("b", "", value), label)));

gridq.blocks.table = ({ headings, rows, hidden }) => {
  const { element } = gridq;
  const row = (tag, cells) => element("tr", "", ...cells.map((cell, column) =>
    element(tag, headings[column]?.startsWith(">") ? "right" : "", cell)));
  const table = element("table", "",
    element("thead", "", row("th", headings.map((heading) => heading.replace(/^>/, "")))),
    element("tbody", "", ...rows.map((cells) => row("td", cells))));
  const more = hidden > 0 ? [element("p", "note", `${hidden} more rows are not shown.`)] : [];
  return element("div", "card scroll", table, ...more);
};

gridq.blocks.choice = ({ label, options }) => {
  const { element } = gridq;
  const menu = element("select", "", ...options.map(({ name }) => element("option", "", name)));
  const shown = element("div", "blocks");
  menu.onchange = () => {
    gridq.show(shown, []);
    gridq.show(shown, options[menu.selectedIndex]?.blocks ?? []);
  };
  menu.onchange();
  return element("div", "choice", element("label", "", label, menu), shown);
};
