// What ran, runs and is expected on each resource. Times are seconds from now.

// Gives each bar the first lanes that are free for it, one for each of its cores.
function inLanes(bars, cores, slack) {
  const unit = Math.ceil(cores / 16);
  const ends = [];
  const placed = [...bars].sort((a, b) => a.from - b.from).map((bar) => {
    const lanes = Math.ceil(Math.min(bar.cpus, cores) / unit) || 1;
    let lane = 0;
    while (ends.slice(lane, lane + lanes).some((end) => end > bar.from + slack)) ++lane;
    for (let at = lane; at < lane + lanes; ++at) ends[at] = bar.to;
    return { ...bar, lane, lanes };
  });
  return { placed, lanes: Math.max(ends.length, Math.ceil(cores / unit), 1) };
}

function timeLabel(seconds) {
  const [size, name] = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]]
    .find(([unit]) => seconds % unit === 0);
  return seconds === 0 ? "now" : `${seconds < 0 ? "−" : "+"}${Math.abs(seconds) / size} ${name}`;
}

gridq.blocks.timeline = ({ data: { title, rows, note } }) => {
  const { element, withAttributes } = gridq;
  const bars = rows.flatMap((row) => row.bars);
  // The axis grows in steps, so that it stands still from one update to the next.
  const steps = [10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400];
  const past = Math.min(-bars.reduce((least, { from }) => Math.min(least, from), 0), 3600);
  const future = Math.min(bars.reduce((most, { to }) => Math.max(most, to), 0), 3 * 86400);
  const step = steps.find((size) => Math.ceil(past / size) + Math.ceil(future / size) <= 5) ?? 86400;
  const [before, after] = [past, future].map((span) => Math.max(Math.ceil(span / step), 1));
  const [from, span] = [-before * step, (before + after) * step];
  const percent = (time) => Math.min(Math.max((100 * (time - from)) / span, 0), 100);
  const styled = (target, style) => {
    Object.assign(target.style, style);
    return target;
  };
  const track = (row) => {
    const { placed, lanes } = inLanes(row.bars.filter(({ to }) => to > from), row.cores, span / 300);
    const height = Math.min(Math.max(18 * lanes, 30), 144);
    const drawn = placed.map((bar) => {
      const width = percent(bar.to) - percent(bar.from);
      const fits = width > 3 && (height * bar.lanes) / lanes >= 14;
      const link = element("a", `bar ${bar.kind}`, fits ? `${bar.id} ${bar.name}` : "");
      return styled(withAttributes(link, {
        href: bar.href, tabindex: "-1", title: `${bar.id} ${bar.name}: ${bar.kind}`,
      }), {
        left: `${percent(bar.from)}%`, width: `${width}%`,
        top: `${(100 * bar.lane) / lanes}%`, height: `${(100 * bar.lanes) / lanes}%`,
      });
    });
    const present = styled(element("i", "present"), { left: `${percent(0)}%` });
    return [element("div", "machine", gridq.cell(row.name)),
      styled(element("div", "track", present, ...drawn), { height: `${height}px` })];
  };
  const ticks = Array.from({ length: before + after + 1 }, (_, at) => from + at * step)
    .map((time) => styled(element("span", "", timeLabel(time)), { left: `${percent(time)}%` }));
  const legend = ["completed", "failed", "stopped", "running", "paused", "expected"]
    .map((kind) => element("span", "", element("i", `bar ${kind}`), kind));
  return element("section", "card timeline", element("h3", "", title),
    element("div", "legend", ...legend),
    element("div", "tracks", ...rows.flatMap(track), element("div"), element("div", "ticks", ...ticks)),
    element("p", "note", note));
};
