// The dashboard's own blocks. A cell is a text, or an object with `text` and perhaps `href`, `tone`,
// `title` and `share`.

gridq.withAttributes = (element, attributes) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (value) element.setAttribute(name, value);
  }
  return element;
};

gridq.cell = ({ text, href, tone, title, share }) => {
  const cell = gridq.element(href ? "a" : "span", tone, text);
  if (share !== undefined) {
    cell.classList.add("meter");
    cell.style.setProperty("--share", `${Math.round(100 * Math.min(share, 1))}%`);
  }
  return gridq.withAttributes(cell, { href, title });
};

gridq.blocks.outage = ({ data }) => gridq.element("p", "alarm", data);

gridq.blocks.links = ({ data }) =>
  gridq.element("nav", `links ${data.title}`, ...data.links.map(gridq.cell));

gridq.blocks.tiles = ({ data }) =>
  gridq.element("div", "figures tiles", ...data.map(({ text, href, tone, title }) =>
    gridq.withAttributes(
      gridq.element(href ? "a" : "div", `card ${tone ?? ""}`, gridq.element("b", "", text), title),
      { href })));

gridq.blocks.list = ({ data: { title, headings, rows, empty, links, style } }) => {
  const { element } = gridq;
  const kind = (column) => ({ ">": "right", "~": "prose" })[headings[column][0]] ?? "";
  const table = element("table", "",
    element("thead", "", element("tr", "", ...headings.map((heading, column) =>
      element("th", kind(column), heading.replace(/^[>~]/, ""))))),
    element("tbody", "", ...rows.map((cells) => element("tr", "", ...cells.map((cell, column) =>
      element("td", kind(column), ...(cell === "" ? [] : [cell.text === undefined ? cell : gridq.cell(cell)])))))));
  return element("section", `card list ${style}`, element("h3", "", title),
    rows.length > 0 ? element("div", "scroll", table) : element("p", "note", empty),
    element("nav", "links", ...links.map(gridq.cell)));
};

gridq.blocks.facts = ({ data }) =>
  gridq.element("dl", "card facts", ...data.flatMap(([name, value]) =>
    [gridq.element("dt", "", name), gridq.element("dd", name.toLowerCase(), value)]));

gridq.blocks.log = ({ data: { title, text, note } }) =>
  gridq.element("section", "card log", gridq.element("h3", "", title),
    gridq.element("pre", "follows", text), gridq.element("p", "note", note));

gridq.blocks.search = ({ data: { action, text, state, states, kept } }) => {
  const { element, withAttributes } = gridq;
  const field = withAttributes(element("input"), {
    type: "search", name: "q", value: text, "aria-label": "Find jobs",
    placeholder: "A name, a user, or ids such as 7, 7.3 or 7-9",
  });
  const menu = withAttributes(element("select", "", ...["", ...states].map((name) => {
    const option = element("option", "", name || "any state");
    return Object.assign(option, { value: name, defaultSelected: name === state });
  })), { name: "state", "aria-label": "State", onchange: "this.form.submit()" });
  const hidden = Object.entries(kept).map(([name, value]) =>
    withAttributes(element("input"), { type: "hidden", name, value }));
  return withAttributes(element("form", "search", field, menu, element("button", "", "Find"), ...hidden),
    { action, role: "search" });
};
