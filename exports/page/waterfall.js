// The waterfall: the steps that do their own work, in one lane for each that runs at the same time.
if (isRun) {
  const laneHeight = 24, axisHeight = 22, inset = 12;
  const pane = byId("waterfall"), canvas = pane.querySelector("canvas"), pen = canvas.getContext("2d");
  const total = nodes[0].duration_ms || 1;
  const lanes = [];
  for (const node of nodes) {
    if (node.parent && node.status !== "skipped" && node.steps.every(child => ["undo", "notify"].includes(child.kind))) (lanes[node.lane] ??= []).push(node);
  }
  const rows = lanes.filter(Boolean).map(lane => lane.sort((a, b) => a.moments[0] - b.moments[0]));
  canvas.parentElement.style.height = `${axisHeight + Math.max(rows.length, 1) * laneHeight + 8}px`;
  let from = 0, to = total, width = pane.clientWidth, drag;

  const xOf = time => inset + (time - from) / (to - from) * (width - 2 * inset);
  const timeOf = x => from + (x - inset) / (width - 2 * inset) * (to - from);
  const edges = node => [xOf(node.start_ms), Math.max(xOf(node.start_ms + node.duration_ms), xOf(node.start_ms) + 2)];

  function drawAxis(colour) {
    const rough = (to - from) / Math.max(width / 110, 1);
    const unit = [864e5, 36e5, 6e4].find(unit => rough > unit) ?? 1, power = unit * 10 ** Math.floor(Math.log10(rough / unit));
    const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
    // Far from the start, ticks count from the first in view, whose own time would hide their differences.
    const first = Math.ceil(from / step) * step, relative = first > 50 * step;
    pen.clearRect(0, 0, width, axisHeight);
    for (let i = 0; first + i * step <= to && i < 100; i++) {
      const x = Math.round(xOf(first + i * step));
      pen.fillStyle = colour("rule");
      pen.fillRect(x, 4, 1, pane.clientHeight);
      pen.fillStyle = colour("faint");
      pen.fillText(relative && i ? `+${duration(i * step)}` : duration(first + i * step), x + 4, 11);
    }
  }

  function drawBar(node, y, colour) {
    const [left, right] = edges(node).map(x => Math.min(Math.max(x, -4), width + 4));
    for (const span of spansOf(node)) {
      const x = Math.max(xOf(span.from), left), length = Math.max(Math.min(xOf(span.to), right) - x - 1, 2);
      pen.fillStyle = colour("paper");
      pen.fillRect(x, y, length, 17);
      pen.fillStyle = pen.strokeStyle = colour(span.status === "halted" ? "success" : span.status);
      pen.globalAlpha = span.idle ? 0 : length < 4 ? 1 : 0.25;
      pen.fillRect(x, y, length, 17);
      pen.globalAlpha = 1;
      pen.strokeRect(x + 0.5, y + 0.5, length - 1, 16);
    }
    pen.fillStyle = colour("ink");
    if (node.critical) pen.fillRect(left, y + 18, right - left, 2);
    if (right - left < 48) return;
    pen.save();
    pen.beginPath();
    pen.rect(left, y, right - left - 4, 17);
    pen.clip();
    pen.fillText(`${symbols[node.status]} ${printable(node.path.slice(0, 200))}`, Math.max(left, 0) + 4, y + 9);
    pen.restore();
  }

  function draw() {
    const style = getComputedStyle(pane), known = {};
    const colour = name => known[name] ??= style.getPropertyValue(`--${name}`);
    width = pane.clientWidth;
    canvas.style.height = `${pane.clientHeight}px`;
    [canvas.width, canvas.height] = [width * devicePixelRatio, pane.clientHeight * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: `11px ${colour("mono")}`, textBaseline: "middle"});
    drawAxis(colour);
    if (selected?.parent && selected.status !== "skipped") shade(...edges(selected), colour("accent"));
    if (drag) shade(Math.min(drag.from, drag.to), Math.max(drag.from, drag.to), colour("faint"));
    const first = Math.round(pane.scrollTop / laneHeight);
    rows.slice(first, first + pane.clientHeight / laneHeight + 1).forEach((row, i) => {
      const y = axisHeight + i * laneHeight + 2;
      // Of the steps that share a pixel only the first is drawn, and then those that must not be missed.
      let painted = -Infinity;
      const failed = [];
      for (const node of row) {
        const [left, right] = edges(node);
        if (right < 0 || left > width) continue;
        if (node.status === "failed" && failed.at(-1)?.left !== Math.floor(left)) failed.push({node, left: Math.floor(left)});
        else if (right >= painted + 1) {
          drawBar(node, y, colour);
          painted = right;
        }
      }
      for (const {node} of failed) drawBar(node, y, colour);
      if (!row.includes(selected)) return;
      const [left, right] = edges(selected);
      Object.assign(pen, {strokeStyle: colour("accent"), lineWidth: 2}).strokeRect(left - 1, y - 1, right - left + 1, 19);
      pen.lineWidth = 1;
    });
  }

  function shade(left, right, colour) {
    Object.assign(pen, {fillStyle: colour, globalAlpha: 0.12}).fillRect(left, axisHeight - 2, right - left, pane.clientHeight);
    pen.globalAlpha = 1;
  }

  function nodeAt({offsetX: x, offsetY: y}) {
    let best, nearest = 6;
    for (const node of y < axisHeight ? [] : rows[Math.round(pane.scrollTop / laneHeight) + Math.floor((y - axisHeight) / laneHeight)] ?? []) {
      const [left, right] = edges(node), away = Math.max(left - x, x - right, 0);
      if (away <= nearest) [best, nearest] = [node, away];
    }
    return best;
  }

  function show(start, end) {
    [from, to] = [start, Math.max(end, start + 1e-3)];
    byId("whole-run").disabled = from <= 0 && to >= total;
    draw();
  }

  canvas.onpointerdown = event => {
    drag = {from: event.offsetX, to: event.offsetX};
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = event => {
    if (drag) {
      drag.to = event.offsetX;
      return draw();
    }
    const node = nodeAt(event);
    canvas.title = node ? `${printable(node.path)} · ${duration(node.duration_ms)}` : "";
  };
  canvas.onpointerup = event => {
    const [left, right] = [drag?.from ?? event.offsetX, event.offsetX].sort((a, b) => a - b);
    drag = undefined;
    if (right - left > 4) return show(Math.max(timeOf(left), 0), Math.min(timeOf(right), total));
    select(nodeAt(event));
    draw();
  };
  byId("whole-run").onclick = () => show(0, total);

  listeners.push(node => {
    const top = rows.findIndex(row => row[0].lane === node.lane) * laneHeight;
    if (top >= 0 && (top < pane.scrollTop || top + laneHeight > pane.scrollTop + pane.clientHeight - axisHeight)) pane.scrollTop = top;
    const inView = node.start_ms <= to && node.start_ms + node.duration_ms >= from;
    const start = inView ? from : Math.max(node.start_ms - (to - from) / 4, 0);
    show(start, start + (to - from));
  });
  pane.onscroll = draw;
  new ResizeObserver(draw).observe(pane);
  matchMedia("(prefers-color-scheme: dark)").onchange = draw;
}
