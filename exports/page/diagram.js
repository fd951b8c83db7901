// The diagram, in which a step stands for all its iterations.
{
  const pane = byId("diagram"), svg = pane.querySelector("svg");
  const {width, height} = svg.viewBox.baseVal;
  let scale = 1;

  function zoom(to) {
    scale = Math.min(Math.max(to, 0.02), 3);
    Object.assign(svg.style, {width: `${width * scale}px`, height: `${height * scale}px`});
    reveal();
  }

  function reveal() {
    const shown = svg.querySelector(".selected")?.getBoundingClientRect(), view = pane.getBoundingClientRect();
    if (!shown) return;
    if (shown.top < view.top || shown.bottom > view.bottom) pane.scrollTop += (shown.top + shown.bottom - view.top - view.bottom) / 2;
    if (shown.left < view.left || shown.right > view.right) pane.scrollLeft += (shown.left + shown.right - view.left - view.right) / 2;
  }

  const fitting = () => Math.min((pane.clientWidth - 16) / width, 1);
  byId("zoom-in").onclick = () => zoom(scale * 1.25);
  byId("zoom-out").onclick = () => zoom(scale / 1.25);
  byId("zoom-fit").onclick = () => zoom(fitting());
  zoom(Math.max(fitting(), 0.55));

  svg.onclick = event => {
    const def = Number(event.target.closest(".node[id^=s]")?.id.slice(1));
    const times = nodes.filter(node => node.def === def && node.definition);
    select(times.findLast(node => node.status === "failed") ?? times.findLast(node => node.status !== "skipped") ?? times.at(-1));
  };

  listeners.push(node => {
    svg.querySelector(".selected")?.classList.remove("selected");
    while (node && !svg.getElementById(`s${node.def}`)) node = node.parent;
    svg.getElementById(`s${node?.def}`)?.classList.add("selected");
    reveal();
  });
}
