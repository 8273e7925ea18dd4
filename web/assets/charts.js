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

// The multiples of 1, 2 or 5 times a power of ten between two values: at most `most` of them.
gridq.roundValues = (from, to, most) => {
  const least = (to - from) / Math.max(most - 1, 1);
  if (!(least > 0)) return [from];
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 },
    (_, at) => Number(((first + at) * step).toPrecision(12)) + 0);
};

// For an axis that ends with its data, whose ticks Chart.js would count from that end.
gridq.roundTicks = {
  afterBuildTicks(axis) {
    const most = Math.min(Math.floor(axis.chart.width / 70), 12);
    axis.ticks = gridq.roundValues(axis.min, axis.max, most).map((value) => ({ value }));
  },
  ticks: { maxRotation: 0, callback: (value) => gridq.number(value) },
};

// The more powers of ten it spans, the fewer labels each has.
gridq.logarithmicTicks = {
  afterBuildTicks(axis) {
    const [low, high] = [axis.min, axis.max].map(Math.log10);
    const factors = high - low > 3 ? [1] : [1, 2, 5];
    const ticks = [];
    for (let power = Math.floor(low); power <= high; power += Math.ceil((high - low) / 9) || 1) {
      ticks.push(...factors.map((factor) => ({ value: Number(`${factor}e${power}`) })));
    }
    axis.ticks = ticks.filter(({ value }) => axis.min <= value && value <= axis.max);
  },
  ticks: { callback: (value) => gridq.number(value) },
};

gridq.number = (value) => value.toLocaleString(undefined, { maximumSignificantDigits: 10 });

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
  const datasets = series.map(({ name, x, y, colour }, index) => ({
    label: name,
    data: bars ? y : y.map((value, at) => ({ x: x[at], y: value })),
    backgroundColor: gridq.colour(colour ?? index),
    borderColor: gridq.colour(colour ?? index),
    borderWidth: bars || stacked ? 0 : 1.75,
    // A point between two gaps has no line to show it.
    pointRadius: y.map((_, at) => ((y[at - 1] ?? y[at + 1] ?? null) === null ? 2 : 0)),
    pointHitRadius: 6,
    maxBarThickness: 64,
    fill: kind === "stacked_areas" && (index === 0 ? "origin" : "-1"),
  }));
  const highest = series.flatMap(({ y, error }) => error.map((half, at) => y[at] + half))
    .reduce((a, b) => Math.max(a, b), 0);
  // A chart of the last minutes starts out with one point, at 0.
  const suggestedMin = series.every(({ x }) => x.every((value) => value <= 0)) ? -10 : undefined;
  const x = bars
    ? { stacked, grid: { display: false }, ticks: { autoSkipPadding: 8 } }
    : { type: "linear", bounds: "data", beginAtZero: true, suggestedMin, ...gridq.roundTicks };
  const y = block.logarithmic
    ? { type: "logarithmic", ...gridq.logarithmicTicks }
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
