// The Gantt chart. Chart.js draws its axes and legend, and a plugin its boxes. A box spans
// `from` to `to` in seconds, and `top` to `bottom` in rows.

// Jobs that overlap in a row go in lanes of their own.
gridq.boxesOfBars = ({ rows, bars, kinds }) => {
  const lanes = rows.map(() => []);
  const placed = [...bars].sort((a, b) => a[1] - b[1]).map(([row, from, to, kind, label]) => {
    const free = lanes[row].findIndex((end) => end <= from);
    const lane = free < 0 ? lanes[row].length : free;
    lanes[row][lane] = to;
    return { row, lane, from, to, kind, label };
  });
  return placed.map(({ row, lane, from, to, kind, label }) => {
    const height = 0.84 / lanes[row].length;
    const bottom = row + 0.92 - lane * height;
    const text = () => `${label} (${kinds[kind]}): ${from} s to ${to} s`;
    return { from, to, kind, top: bottom - height, bottom, text };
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
      const text = () => `${name}: ${list[at]} running (${kinds[kind]})`;
      return [{ from: at * bin, to: Math.min((at + 1) * bin, span), kind, top, bottom, text }];
    });
  });
});

gridq.blocks.gantt = (block) => {
  const { rows, kinds, unit } = block;
  const each = block.running.length === 0;
  const boxes = each ? gridq.boxesOfBars(block) : gridq.boxesOfCounts(block);
  const plugin = {
    id: "boxes",
    beforeDatasetsDraw(chart) {
      const { ctx, scales: { x, y } } = chart;
      for (const box of boxes.filter(({ kind }) => chart.isDatasetVisible(kind))) {
        const [left, right] = [box.from, box.to]
          .map((time) => Math.round(x.getPixelForValue(time / unit.size)));
        const [top, bottom] = [box.top, box.bottom].map((place) => y.getPixelForValue(place));
        const gap = (length) => (each && length > 3 ? 1 : 0);
        ctx.fillStyle = gridq.colour(box.kind);
        ctx.fillRect(left, top, Math.max(right - left - gap(right - left), 1),
          bottom - top - gap(bottom - top));
      }
    },
    afterEvent({ canvas, scales: { x, y } }, { event }) {
      const time = x.getValueForPixel(event.x) * unit.size;
      const place = y.getValueForPixel(event.y);
      canvas.title = boxes.find(({ from, to, top, bottom }) =>
        from <= time && time <= to && top <= place && place <= bottom)?.text() ?? "";
    },
  };
  const used = new Set(boxes.map(({ kind }) => kind));
  const marks = block.marks.map(({ label, from, to }) =>
    ({ label, from: from / unit.size, to: to === null ? null : to / unit.size }));
  const x = { min: 0, max: block.span / unit.size || 1, ticks: { includeBounds: false } };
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
