// Line, area and bar charts, with error bars and marked events.

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#48525f" });
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.borderColor = "#e8ebf0";
Object.assign(Chart.defaults.plugins.legend, { position: "top", align: "end" });
Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 12, boxHeight: 12 });

// A card with a chart in it. Chart.js measures its canvas, so it starts once that is in the page.
gridq.plot = (title, className, config, height) => {
  const { element } = gridq;
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  const plot = element("div", "plot", canvas);
  if (height) plot.style.height = `${height}px`;
  queueMicrotask(() => canvas.isConnected && new Chart(canvas, config));
  return element("figure", `card ${className}`, element("figcaption", "", title), plot);
};

gridq.axis = (label, more) => ({ title: { display: label !== "", text: label }, ...more });

// A label that would cover another moves down a line, and is left out when no line has room.
gridq.marksPlugin = (marks) => ({
  id: "marks",
  afterDatasetsDraw({ ctx, chartArea: area, scales: { x } }) {
    const lineEnds = [-Infinity, -Infinity, -Infinity];
    ctx.save();
    ctx.font = `11px ${Chart.defaults.font.family}`;
    ctx.textBaseline = "top";
    ctx.textAlign = "left";
    ctx.strokeStyle = "#1c2430";
    ctx.setLineDash([4, 3]);
    for (const { label, from, to } of [...marks].sort((a, b) => a.from - b.from)) {
      if (from > x.max) continue;
      const left = x.getPixelForValue(Math.max(from, x.min));
      const right = x.getPixelForValue(Math.min(to ?? x.max, x.max));
      ctx.fillStyle = "#1c243012";
      ctx.fillRect(left, area.top, Math.max(right - left, 0), area.height);
      ctx.beginPath();
      ctx.moveTo(left, area.top);
      ctx.lineTo(left, area.bottom);
      ctx.stroke();
      const width = ctx.measureText(label).width + 6;
      const start = Math.min(left + 2, area.right - width);
      const line = lineEnds.findIndex((end) => end < start);
      if (line < 0) continue;
      lineEnds[line] = start + width;
      ctx.fillStyle = "#ffffffd8";
      ctx.fillRect(start, area.top + 15 * line, width, 15);
      ctx.fillStyle = "#1c2430";
      ctx.fillText(label, start + 3, area.top + 15 * line + 2);
    }
    ctx.restore();
  },
});

gridq.errorBarsPlugin = (series) => ({
  id: "errorBars",
  afterDatasetsDraw(chart) {
    const { ctx, scales } = chart;
    ctx.save();
    ctx.strokeStyle = "#1c2430";
    ctx.beginPath();
    series.forEach(({ y, error }, index) => {
      if (!chart.isDatasetVisible(index)) return;
      chart.getDatasetMeta(index).data.forEach((bar, at) => {
        if (!error[at] || y[at] === null) return;
        const ends = [y[at] - error[at], y[at] + error[at]]
          .map((value) => scales.y.getPixelForValue(Math.max(value, scales.y.min)));
        ctx.moveTo(bar.x, ends[0]);
        ctx.lineTo(bar.x, ends[1]);
        for (const end of ends) {
          ctx.moveTo(bar.x - 4, end);
          ctx.lineTo(bar.x + 4, end);
        }
      });
    });
    ctx.stroke();
    ctx.restore();
  },
});

gridq.blocks.chart = (block) => {
  const { kind, series } = block;
  const bars = kind.endsWith("bars");
  const stacked = kind.startsWith("stacked");
  const datasets = series.map(({ name, x, y }, index) => ({
    label: name,
    data: bars ? y : y.map((value, at) => ({ x: x[at], y: value })),
    backgroundColor: gridq.colour(index),
    borderColor: gridq.colour(index),
    borderWidth: bars || stacked ? 0 : 1.75,
    // A point between two gaps has no line to show it.
    pointRadius: y.map((_, at) => ((y[at - 1] ?? y[at + 1] ?? null) === null ? 2 : 0)),
    pointHitRadius: 6,
    maxBarThickness: 64,
    fill: kind === "stacked_areas" && (index === 0 ? "origin" : "-1"),
  }));
  const highest = series.flatMap(({ y, error }) => error.map((half, at) => y[at] + half))
    .reduce((a, b) => Math.max(a, b), 0);
  const x = bars
    ? { stacked, grid: { display: false } }
    : { type: "linear", bounds: "data", beginAtZero: true, ticks: { includeBounds: false } };
  const round = (value) => (/^[125]e/.test(value.toExponential()) ? value.toLocaleString() : null);
  const y = block.logarithmic
    ? { type: "logarithmic", ticks: { callback: round } }
    : { stacked, beginAtZero: true, max: block.y_most ?? undefined, suggestedMax: highest };
  return gridq.plot(block.title, block.wide ? "" : "half", {
    type: bars ? "bar" : "line",
    data: { labels: bars ? block.categories : undefined, datasets },
    options: {
      interaction: { mode: bars || stacked ? "index" : "nearest", intersect: false },
      scales: { x: gridq.axis(block.x_label, x), y: gridq.axis(block.y_label, y) },
      plugins: { legend: { display: series.length > 1 || !bars } },
    },
    plugins: [bars ? gridq.errorBarsPlugin(series) : gridq.marksPlugin(block.marks)],
  });
};
