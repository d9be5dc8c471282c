// One panel: a titled Plotly figure, its frames, and its numbers as a table.

const PLOT_CONFIG = { displayModeBar: false, showSendToCloud: false, typesetMath: false, doubleClick: false };
const DESIGN_FONT = 14; // Python gives margins for text of this size

const PLOTLY_ADDRESS = document.currentScript.src.replace(/player\.js(?=\?|$)/, "plotly.js");
let plotlyFetched = null;

/** Plotly is half of a first visit's bytes, so the first panel that needs it fetches it. A single file has it inside, packed. */
function fetchPlotly() {
  return (plotlyFetched ??= new Promise(async (onload) => {
    const inside = document.getElementById("em-plotly");
    const src = inside ? URL.createObjectURL(new Blob([await inflated(inside.text).blob()], { type: "text/javascript;charset=utf-8" })) : PLOTLY_ADDRESS;
    const attempt = () => document.head.append(h("script", { src, onload, onerror({ target }) {
      target.remove();
      setTimeout(attempt, 2000); // the network may come back
    } }));
    attempt();
  }));
}

/** A copy of a figure, with the page's own colours in place of "var(--em-…)". */
function themed(figure, element) {
  const probe = element.appendChild(h("span", { hidden: "" }));
  const known = {};
  const resolve = (value) => {
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== "string" || !value.includes("var(--")) return value;
    if (known[value]) return known[value];
    probe.style.color = value;
    return (known[value] = plainColour(getComputedStyle(probe).color));
  };
  const copy = JSON.parse(JSON.stringify(figure), (key, value) => (key.includes("color") ? resolve(value) : value));
  probe.remove();
  return copy;
}

/** A copy of `object` with the value at a dotted path replaced. */
function patched(object, path, value) {
  const [key, ...rest] = path.split(".");
  return { ...object, [key]: rest.length ? patched(object[key] ?? {}, rest.join("."), value) : value };
}

/** A letter's outline, stretched into each of its boxes: [bottom, top] at x = 1, 2, … */
function glyphs(outline, boxes) {
  const x = [], y = [];
  boxes.forEach(([bottom, top], column) => {
    if (top - bottom < 0.004) return;
    for (const polygon of outline) {
      for (const [u, v] of [...polygon, polygon[0]]) {
        x.push(column + 0.5 + u);
        y.push(bottom + v * (top - bottom));
      }
      x.push(null);
      y.push(null);
    }
  });
  return { x, y };
}

const valueAt = (patch, frame) => patch.frames[patch.at?.[frame] ?? frame];

/** What each kind of patch makes of its trace at a frame. */
const PATCHES = {
  values: (trace, patch, frame) => patched(trace, patch.key, valueAt(patch, frame)),
  growing: (trace, _, frame) => ({ ...trace, x: trace.x.slice(0, frame + 1), y: trace.y.slice(0, frame + 1) }),
  stretched: (trace, patch, frame) => ({ ...trace, ...glyphs(patch.outline, valueAt(patch, frame)) }),
};

/** A curve's end as a trace of its own, so that a long run draws one dot and not hundreds. */
function withEnds(data, patches) {
  const curves = data.filter(({ uid }) => patches.some((patch) => patch.kind === "growing" && patch.uid === uid));
  const end = (curve) => ({ uid: `${curve.uid}-end`, x: curve.x.slice(-1), y: curve.y.slice(-1) });
  return [...data, ...curves.map((curve) => ({ ...curve, ...end(curve), mode: "markers+text", showlegend: false }))];
}

function tableOf(spec, patches, frame, onCell) {
  const rows = spec.values ?? spec.frames?.[frame] ?? valueAt(patches.find(({ key }) => key === "z"), frame);
  const cell = (value, row, column) => {
    const text = typeof value === "number" ? numberText(value / spec.scale) : (value ?? "");
    if (!spec.cell || !onCell || text === "") return h("td", {}, text);
    const name = spec.total && row === rows.length - 1 ? spec.total : `${spec.cell}:${row}`;
    return h("td", {}, h("button", { onclick: () => onCell(`${name}:${column}`) }, text));
  };
  const line = (name, cells) => h("tr", {}, h("th", { scope: "row" }, name), cells);
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, [spec.corner, ...spec.columns].map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {},
      Object.entries(spec.fixed).map(([name, values]) => line(name, values.map((value) => h("td", {}, numberText(value))))),
      rows.slice(0, spec.grow ? frame + 1 : Infinity).map((values, row) =>
        line(spec.rows[row], values.map((value, column) => cell(value, row, column))))),
  );
}

/** What every panel has around its `content`: a title, a few words that follow the step, and its numbers as a table. */
function panelFrame(spec, content, onCell, controls = []) {
  const readout = h("span", { class: "em-readout" });
  const table = h("div", { class: "em-table", hidden: "", tabindex: 0, role: "group", "aria-label": spec.title });
  const toggle = h(
    "button",
    { class: "em-quiet", "aria-pressed": "false", "aria-label": tr("{title}: show as a table", spec), title: tr("Show the numbers"),
      onclick: () => {
        table.hidden = !table.hidden;
        body.classList.toggle("em-tabled", !table.hidden);
        toggle.setAttribute("aria-pressed", !table.hidden);
        fillTable(latest);
      } },
    icon("M3 4h18v16H3zm2 5v3.5h6V9zm8 0v3.5h6V9zm-8 5.5V18h6v-3.5zm8 0V18h6v-3.5z"),
  );
  const save = h("button", { class: "em-save", "aria-label": tr("{title}: save as SVG", spec), title: tr("Save as SVG"), onclick: () => saveFigure(body, spec.id) },
    icon("M11 4h2v8l3-3 1.400 1.400L12 15.800 6.600 10.400 8 9l3 3zM5 18h14v2H5z"));
  const body = h("div", { class: "em-body" }, content, table, save);
  const element = h(
    "section",
    { class: "em-panel", "data-panel": spec.id, style: `--area: ${spec.id}` },
    h("header", { title: spec.hint }, h("strong", {}, spec.title), readout, controls, toggle),
    body,
  );
  let latest = {}, filledAt = null;

  function fillTable(step) {
    latest = step;
    if (table.hidden || step === filledAt) return;
    const numbers = (step.step === spec.readout?.length - 1 && spec.result) || spec.table;
    const focused = [...table.querySelectorAll("button")].indexOf(document.activeElement);
    table.replaceChildren(tableOf(numbers, spec.patches, step[numbers.role ?? spec.role] ?? 0, onCell));
    if (focused >= 0) (table.querySelectorAll("button")[focused] ?? table).focus({ preventScroll: true });
    filledAt = step;
  }

  return { element, body, fillTable, label: (step) => (readout.textContent = spec.readout?.[step[spec.role] ?? 0] ?? "") };
}

/** A Plotly panel. `turn` spaces out the panels' drawing ahead, so that no frame of the mechanism waits for all of them. */
function makePanel(spec, { onCell, onPoint, frames = 1, turn = 0 }) {
  const makePlot = () => h("div", { class: "em-plot", role: "img", "aria-label": tr("{title}. {hint}", spec), "data-loading": tr("Loading…") });
  let plot = makePlot(), spare = makePlot();
  const { element, body, fillTable, label } = panelFrame(spec, plot, onCell);
  const marker = body.appendChild(h("div", { class: "em-marker", hidden: "" }));
  let base = null, size = "", frame = 0, outlined = null, fitting = 0, direction = 1, ahead = null, destroyed = false;

  /** Fit the figure to the room and the text size that the page gives it. */
  function prepare() {
    const style = getComputedStyle(element), font = parseFloat(style.fontSize) * 0.9;
    base = themed(spec.figure, element);
    const layout = Object.assign(base.layout, { width: body.clientWidth, height: body.clientHeight });
    layout.font = { ...layout.font, size: font, family: style.fontFamily };
    for (const { title } of [layout.xaxis, layout.yaxis]) if (title) title.font = { size: font };
    for (const side of "lrtb") layout.margin[side] *= font / DESIGN_FONT;
    const lines = Math.floor((layout.height - layout.margin.t - layout.margin.b) / (1.3 * font));
    if (layout.yaxis.nticks) layout.yaxis.nticks = Math.max(2, Math.min(layout.yaxis.nticks, lines));
    for (const trace of base.data.filter((t) => t.meta?.characters)) {
      const { l, r, t, b } = layout.margin, { rows, columns, characters } = trace.meta;
      const room = Math.min((layout.height - t - b) / rows / 1.05, (layout.width - l - r) / columns / (0.5 * characters + 0.3));
      if (room < 7.5) trace.texttemplate = "";
      trace.textfont = { ...trace.textfont, size: Math.min(room, font * 1.15) };
    }
    fitting += 1;
  }

  /** Frame the chosen cell of a heatmap. That is no part of the figure, or each new choice would redraw it. */
  function outline() {
    const summed = base.data.find(({ meta }) => meta?.total && outlined?.startsWith(`${meta.total}:`))?.meta; // a column's total, in the last row
    const [prefix, row, column] = summed ? [summed.cell, summed.rows - 1, outlined.split(":")[2]] : (outlined ?? "").split(":");
    const trace = base.data.find((t) => t.type === "heatmap" && t.meta.cell.replace("peak", "z") === prefix);
    const { width, height, margin: { l, r, t, b }, xaxis, yaxis } = base.layout;
    const x = trace && trace.x0 + Math.floor(column / trace.dx) * trace.dx;
    const along = ({ range: [from, to] }, value) => (value - from) / (to - from), isInside = (share) => share > 0 && share < 1;
    marker.hidden = !trace || !isInside(along(xaxis, x)) || !isInside(along(yaxis, row));
    if (marker.hidden) return;
    const xs = [-0.5, 0.5].map((side) => mix(l, width - r, along(xaxis, x + side * trace.dx)));
    const ys = [-0.5, 0.5].map((side) => mix(height - b, t, along(yaxis, Number(row) + side)));
    marker.style.inset = `${Math.min(...ys)}px ${width - Math.max(...xs)}px ${height - Math.max(...ys)}px ${Math.min(...xs)}px`;
  }

  const pictureOf = (at) => `${fitting} ${at}`;

  function paint(target, at) {
    const fresh = !target.data;
    const apply = (trace, patch) => (patch.uid === trace.uid ? PATCHES[patch.kind](trace, patch, at) : trace);
    const data = base.data.map((trace) => spec.patches.reduce(apply, trace));
    Plotly.react(target, withEnds(data, spec.patches), structuredClone(base.layout), PLOT_CONFIG);
    if (fresh) target.on("plotly_click", ({ points: [point] }) => clicked(point));
    target.picture = pictureOf(at);
  }

  /** Draw the frame that is likely to come next on a spare plot, so that a step only has to swap the two. */
  function paintAhead() {
    const next = frame + direction;
    if (!base || next < 0 || next >= frames || spare.picture === pictureOf(next)) return;
    const offstage = body.appendChild(h("div", { style: "visibility: hidden" }, spare)); // Plotly measures its text
    paint(spare, next);
    offstage.remove();
  }

  function draw() {
    if (!window.Plotly) return;
    if (!base && !body.clientWidth) return;
    if (!base) prepare();
    outline();
    if (plot.picture === pictureOf(frame)) return;
    if (spare.picture === pictureOf(frame)) {
      plot.replaceWith(spare);
      [plot, spare] = [spare, plot];
    } else paint(plot, frame);
    clearTimeout(ahead);
    ahead = setTimeout(paintAhead, 60 + 50 * turn);
  }

  function clicked(point) {
    const { cell, report, total, rows } = point.data.meta ?? {};
    if (total && point.pointIndex[0] === rows - 1) return onCell?.(`${total}:${point.pointIndex[1]}`);
    if (report) onPoint?.(point.customdata);
    else if (cell) onCell?.(point.data.type === "heatmap" ? `${cell}:${point.pointIndex.join(":")}` : cell);
    else if (typeof point.customdata === "string") onCell?.(point.customdata);
  }

  const refit = () => {
    base = null;
    draw();
  };
  const watcher = new ResizeObserver(() => {
    const now = `${body.clientWidth} ${body.clientHeight}`;
    if (now === size) return;
    size = now;
    if (!base || `${base.layout.width} ${base.layout.height}` !== now) refit();
  });
  watcher.observe(body);
  if (!window.Plotly) {
    element.setAttribute("aria-busy", true);
    fetchPlotly().then(() => {
      element.removeAttribute("aria-busy");
      if (!destroyed) draw();
    });
  }
  // A change of theme changes the text colour, which the style sheet turns into an event.
  element.addEventListener("transitionend", (event) => event.target === element && event.propertyName === "color" && refit());

  return {
    element,
    spec,
    label,
    /** `step` gives the frame for each role. */
    show(step, cell) {
      const next = step[spec.role] ?? 0;
      if (next !== frame) direction = next === frame - 1 || next === frames - 1 ? -1 : 1;
      [frame, outlined] = [next, cell];
      draw();
      fillTable(step);
    },
    wait: () => clearTimeout(ahead),
    destroy() {
      watcher.disconnect();
      clearTimeout(ahead);
      destroyed = true;
      for (const one of [plot, spare]) window.Plotly?.purge(one);
    },
  };
}

/** Panels that do not step. */
kinds.gallery = (element, payload, host) => {
  const panels = payload.panels.map((spec) => makePanel(spec, host));
  const style = `--height: ${payload.height}em; --columns: ${payload.columns}`;
  element.replaceChildren(h("div", { class: "em-gallery", style }, panels.map((panel) => panel.element)));
  for (const panel of panels) {
    panel.label({});
    panel.show({});
  }
  return { destroy: () => panels.forEach((panel) => panel.destroy()) };
};
