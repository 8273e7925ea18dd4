// The Gantt chart. Chart.js draws its axes and legend, and a plugin its boxes. A box spans
// `from` to `to` in seconds, and `top` to `bottom` in rows.

// Jobs that overlap in a row go in lanes of their own.
gridq.boxesOfBars = ({ rows, bars, kinds }) => {
  const lanes = rows.map(() => []);
  const placed = [...bars].sort((a, b) => a[1] - b[1]).map(([row, from, to, kind, label, failed]) => {
    const free = lanes[row].findIndex((end) => end <= from);
    const lane = free < 0 ? lanes[row].length : free;
    lanes[row][lane] = to;
    return { row, lane, from, to, kind, label, failed };
  });
  return placed.map(({ row, lane, from, to, kind, label, failed }) => {
    const height = 0.84 / lanes[row].length;
    const bottom = row + 0.92 - lane * height;
    const name = failed ? `✕ ${label} failed` : label;
    const text = () => `${name}${kinds[kind] && ` (${kinds[kind]})`}: ${from} s to ${to} s`;
    return { from, to, kind, name, failed, top: bottom - height, bottom, text };
  });
};

// Each row is a stacked chart of the jobs running, scaled to its own peak.
gridq.boxesOfCounts = ({ rows, kinds, running, bin, span }) => rows.flatMap((name, row) => {
  const lists = running.slice(row * kinds.length, (row + 1) * kinds.length);
  const totals = Array.from({ length: Math.ceil(span / bin) },
    (_, at) => lists.reduce((sum, list) => sum + (list[at] ?? 0), 0));
  const peak = Math.max(1, ...totals);
  return totals.flatMap((_, at) => {
    let top = row + 0.92;
    return lists.flatMap((list, kind) => {
      if (!list[at]) return [];
      const bottom = top;
      top -= (0.84 * list[at]) / peak;
      const text = () => `${name}: ${list[at]} running${kinds[kind] && ` (${kinds[kind]})`}`;
      return [{ from: at * bin, to: Math.min((at + 1) * bin, span), kind, top, bottom, text }];
    });
  });
});

// As much of the name as fits. A failure is named in full, beside its box if that is too short.
gridq.nameBox = (ctx, { name, failed }, left, right, middle, area) => {
  const width = (text) => ctx.measureText(text).width + 8;
  if (failed && width(name) > right - left) {
    const start = right + width(name) < area.right ? right : left - width(name);
    ctx.fillStyle = "#ffffffe8";
    ctx.fillRect(start, middle - 8, width(name), 16);
    ctx.fillStyle = gridq.failure;
    ctx.fillText(name, start + 4, middle);
    return;
  }
  const letters = [...name].slice(0, Math.floor((right - left) / 4));
  const shown = () => letters.join("") + (letters.join("") === name ? "" : "…");
  while (letters.length > 0 && width(shown()) > right - left) letters.pop();
  if (letters.length > 2 || shown() === name) {
    ctx.fillStyle = failed ? "#fff" : gridq.inkOn(ctx.fillStyle);
    ctx.fillText(shown(), left + 4, middle);
  }
};

gridq.blocks.gantt = (block) => {
  const { rows, kinds, unit } = block;
  const each = block.running.length === 0;
  const boxes = each ? gridq.boxesOfBars(block) : gridq.boxesOfCounts(block);
  const plugin = {
    id: "boxes",
    beforeDatasetsDraw(chart) {
      const { ctx, scales: { x, y } } = chart;
      ctx.font = `12px ${Chart.defaults.font.family}`;
      ctx.textBaseline = "middle";
      ctx.textAlign = "left";
      const shown = boxes.filter(({ kind }) => chart.isDatasetVisible(kind));
      for (const box of shown.sort((a, b) => a.failed - b.failed || 0)) {
        const [left, right] = [box.from, box.to]
          .map((time) => Math.round(x.getPixelForValue(time / unit.size)));
        const [top, bottom] = [box.top, box.bottom].map((place) => y.getPixelForValue(place));
        const gap = (length) => (each && length > 3 ? 1 : 0);
        ctx.fillStyle = box.failed ? gridq.failure : gridq.colour(box.kind);
        const width = Math.max(right - left - gap(right - left), box.failed ? 4 : 1);
        ctx.fillRect(left, top, width, bottom - top - gap(bottom - top));
        if (box.name && (box.failed || bottom - top >= 13)) {
          gridq.nameBox(ctx, box, left, left + width, (top + bottom) / 2, chart.chartArea);
        }
      }
    },
    afterEvent({ canvas, scales: { x, y } }, { event }) {
      const time = x.getValueForPixel(event.x) * unit.size;
      const place = y.getValueForPixel(event.y);
      canvas.title = boxes.find(({ from, to, top, bottom }) =>
        from <= time && time <= to && top <= place && place <= bottom)?.text() ?? "";
    },
  };
  const used = new Set(boxes.map(({ kind }) => kind).filter((kind) => kinds[kind]));
  const marks = block.marks.map(({ label, from, to }) =>
    ({ label, from: from / unit.size, to: to === null ? null : to / unit.size }));
  const x = { min: 0, max: block.span / unit.size || 1, ...gridq.roundTicks };
  const y = {
    min: 0,
    max: rows.length || 1,
    reverse: true,
    grid: { display: false },
    afterBuildTicks: (axis) => { axis.ticks = rows.map((_, row) => ({ value: row + 0.5 })); },
    ticks: { autoSkip: false, callback: (value) => rows[Math.floor(value)] },
  };
  const title = each ? block.title : `${block.title}: jobs running, each row to its own peak`;
  return gridq.plot(title, "", {
    type: "scatter",
    data: {
      datasets: kinds.map((label, kind) =>
        ({ label, data: [], backgroundColor: gridq.colour(kind), borderWidth: 0 })),
    },
    options: {
      scales: { x: gridq.axis(`time (${unit.name})`, x), y },
      plugins: { legend: { labels: { filter: ({ datasetIndex }) => used.has(datasetIndex) } } },
    },
    plugins: [plugin, gridq.marksPlugin(marks)],
  }, 90 + rows.length * Math.max(20, Math.min(70, 360 / rows.length)));
};
