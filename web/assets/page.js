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

  element(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  },

  // Replaces only the blocks that differ, so that a live page keeps its place and its selection.
  show(parent, blocks) {
    const discard = (element) => {
      for (const canvas of element.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
      element.remove();
    };
    const old = [...parent.children];
    old.slice(blocks.length).forEach(discard);
    blocks.forEach((block, index) => {
      const source = JSON.stringify(block);
      if (old[index]?.source === source) return;
      const element = Object.assign(this.blocks[block.type](block), { source });
      parent.insertBefore(element, old[index] ?? null);
      if (old[index]) {
        element.scrollTop = old[index].scrollTop;
        discard(old[index]);
      }
    });
  },

  async refresh(main) {
    const trouble = document.getElementById("trouble");
    const blocks = await fetch(main.dataset.refreshFrom, { cache: "no-store" })
      .then((answer) => (answer.ok ? answer.json() : null))
      .catch(() => null);
    trouble.hidden = blocks !== null;
    trouble.textContent = blocks ? "" : "The server does not answer. This is what it last said.";
    setTimeout(() => this.refresh(main), 1000 * main.dataset.refreshEvery);
    if (blocks) this.show(main, blocks);
  },

  start() {
    const main = document.querySelector("main");
    this.show(main, JSON.parse(document.getElementById("blocks").textContent));
    if (main.dataset.refreshFrom) {
      setTimeout(() => this.refresh(main), 1000 * main.dataset.refreshEvery);
    }
  },
};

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
  menu.onchange = () => gridq.show(shown, options[menu.selectedIndex]?.blocks ?? []);
  menu.onchange();
  return element("div", "choice", element("label", "", label, menu), shown);
};
