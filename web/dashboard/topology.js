// The agents and their links.

// Brokers on top, routers by their distance from the first, resources below.
function topologyBands(agents) {
  const depth = new Map([[agents[0].name, 0]]);
  const byName = new Map(agents.map((agent) => [agent.name, agent]));
  for (const [name, hops] of depth) {
    for (const next of byName.get(name)?.neighbours ?? []) {
      if (!depth.has(next)) depth.set(next, hops + 1);
    }
  }
  const bands = [];
  for (const agent of agents) {
    const band = { broker: 0, router: depth.get(agent.name) ?? 1, resource: 256 }[agent.role];
    (bands[band] ??= []).push(agent);
  }
  return bands.filter(Boolean);
}

gridq.blocks.topology = ({ data: agents }) => {
  const svg = (tag, attributes, ...children) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const box = { width: 124, height: 44, pitch: 136, line: 96 };
  const perRow = Math.max(4, Math.ceil(Math.sqrt(2 * agents.length)));
  const width = perRow * box.pitch;
  const places = new Map();
  let rows = 0;
  for (const band of topologyBands(agents)) {
    for (let first = 0; first < band.length; first += perRow, ++rows) {
      const row = band.slice(first, first + perRow);
      row.forEach(({ name }, column) => places.set(name, {
        x: width / 2 + (column - (row.length - 1) / 2) * box.pitch,
        y: rows * box.line + box.height / 2 + 2,
      }));
    }
  }
  const links = agents.flatMap(({ name, neighbours }) =>
    neighbours.filter((other) => places.has(other)).map((other) => {
      const [from, to] = [places.get(name), places.get(other)];
      return svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y });
    }));
  const nodes = agents.map(({ name, role, state, cores, running, waiting }) => {
    const { x, y } = places.get(name);
    const load = `${running} on ${cores} ${cores === 1 ? "core" : "cores"}, ${waiting} waiting`;
    const detail = state !== "up" ? `${role}, ${state}` : role === "resource" ? load : role;
    return svg("g", { class: `${role} ${state}`, transform: `translate(${x} ${y})` },
      svg("title", {}, name),
      svg("rect", { x: -box.width / 2, y: -box.height / 2, width: box.width, height: box.height, rx: 7 }),
      svg("text", { y: -3, class: "name" }, name.length > 15 ? `${name.slice(0, 14)}…` : name),
      svg("text", { y: 13 }, detail));
  });
  const height = (rows - 1) * box.line + box.height + 4;
  return gridq.element("figure", "card half topology", gridq.element("figcaption", "", "Topology"),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" }, ...links, ...nodes));
};
