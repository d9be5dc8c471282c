// The mechanism panel: shapes in SVG that show how a step works. Python sends every number, and this only places them.

/**
 * Ways to draw a mechanism, by its `kind`: (drawing, stage) => {
 *   scene(pen, view)   draws view.step with its motion at view.t, from 0 to 1, in view.width × view.height
 *   seconds(step)      how long that motion takes
 *   controls           elements for the panel's header
 *   aim(step, cell)    these are to be drawn next, and whatever comes before that frame starts from them
 *   grab(point, shape) a function that follows a drag, if one begins there: (point, released) => …
 *   nudge(by)          an arrow key; true if it was used
 * }
 * `stage` has select(cell), redraw(), and start(where) and canFetch if a server is behind the page.
 */
const mechanisms = {};

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const mix = (from, to, t) => from + (to - from) * t;
const mixBox = (from, to, t) => Object.fromEntries(["x", "y", "w", "h"].map((key) => [key, mix(from[key], to[key], t)]));
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const hundredths = (value) => Math.round(100 * value); // an M-step writes thousands of boxes a frame, and whole numbers print fastest
const boxPath = ({ x, y, w, h }) => `M${hundredths(x)}e-2 ${hundredths(y)}e-2h${hundredths(w)}e-2v${hundredths(h)}e-2h${-hundredths(w)}e-2z`;
const emsOf = (text) => 0.54 * text.length + 0.46 * (text.match(/[\u3000-\u9fff\uff01-\uff60]/g)?.length ?? 0); // about how wide it is
const filledIn = (words, ...values) => words.replace(/\{(\d)\}/g, (_, n) => values[n]);

/** The thing after (by = 1) or before (by = −1) another in a ring. From outside the ring, its first or its last. */
const neighbour = (ring, current, by) => ring.at((Math.max(ring.indexOf(current), by < 0 ? 0 : -1) + by) % ring.length);

/** How far the part of a motion between two moments has come, eased at both ends. */
function phase(t, begin, end) {
  const u = clamp((t - begin) / (end - begin), 0, 1);
  return u * u * (3 - 2 * u);
}

/** The same for the nth of `count` things that set off one after another. */
function inTurn(t, begin, end, n, count) {
  const lag = (0.45 * (end - begin) * n) / Math.max(count - 1, 1);
  return phase(t, begin + lag, begin + lag + (count > 1 ? 0.55 : 1) * (end - begin));
}

const TO_DIGITS = [0, 1, 2, 3, 4].map((n) => new Intl.NumberFormat("en", n ? { maximumSignificantDigits: n } : { maximumFractionDigits: 0 }));

/** A number with about as many digits as a glance takes in. */
function brief(value, digits = 3) {
  if (typeof value === "string") return value;
  if (value && (value < 1e-3 || value >= 1e7)) return value.toExponential(0).replace("e-", "e−").replace("e+", "e");
  return TO_DIGITS[value >= 10 ** (digits - 1) ? 0 : digits].format(value);
}
const shareText = (value) => (value && value < 0.005 ? brief(value, 1) : value.toFixed(2));

/** Things of these sizes in a row, all to one scale. Each gets a slot of at least `least`, for its label. */
function inRow(sizes, left, width, least, gap) {
  gap = Math.min(gap, (0.2 * width) / sizes.length);
  const room = width - gap * (sizes.length - 1);
  least = Math.min(least, (0.82 * room) / sizes.length);
  let low = 0, high = room / Math.max(...sizes, 1e-12);
  for (let i = 0; i < 30; i++) {
    const scale = (low + high) / 2;
    if (total(sizes.map((size) => Math.max(size * scale, least))) > room) high = scale;
    else low = scale;
  }
  return sizes.map((size) => {
    const w = size * low, slot = Math.max(w, least), middle = left + slot / 2;
    left += slot + gap;
    return { x: middle - w / 2, w, middle, room: slot + gap * 0.8, scale: low };
  });
}

/** A band that flows down from one stretch of x to another. */
function ribbon(x0, w0, y0, x1, w1, y1) {
  const y = (y0 + y1) / 2;
  return `M${x0} ${y0}C${x0} ${y} ${x1} ${y} ${x1} ${y1}h${w1}C${x1 + w1} ${y} ${x0 + w0} ${y} ${x0 + w0} ${y0}z`;
}

/**
 * Draws a scene anew each frame, and reuses each shape's element by its key. Beside SVG's own attributes, `term` names
 * the terms of a formula that a shape stands for, and `cell` the formula that a click on it shows.
 */
function makePen(svg) {
  const elements = new Map(), DATA = new Set(["term", "cell", "grab"]);
  let cursor = null, em = 16;

  function shape(key, tag, attributes, text) {
    if (attributes.opacity <= 0) return;
    if (!elements.has(key)) elements.set(key, { element: document.createElementNS(svg.namespaceURI, tag), had: {} });
    const kept = elements.get(key), { element, had } = kept;
    for (const name in { ...had, ...attributes }) {
      const value = attributes[name], full = DATA.has(name) ? `data-${name}` : name;
      if (value === had[name]) continue;
      if (value === undefined || value === null) element.removeAttribute(full);
      else element.setAttribute(full, value);
    }
    if (text !== kept.text) element.textContent = text;
    if (!element.dataset.shape) element.dataset.shape = key;
    Object.assign(kept, { had: attributes, text });
    if (element === cursor) cursor = cursor.nextSibling;
    else if (element.parentNode !== svg) svg.insertBefore(element, cursor);
    else {
      // What lies before it has left the scene, or comes later and is then put back.
      while (cursor !== element) [cursor] = [cursor.nextSibling, cursor.remove()];
      cursor = cursor.nextSibling;
    }
  }

  return {
    frame(size, draw) {
      [cursor, em] = [svg.firstChild, size];
      draw();
      while (cursor) [cursor] = [cursor.nextSibling, cursor.remove()];
      if (elements.size > 4000) for (const [key, { element }] of elements) if (!element.isConnected) elements.delete(key);
    },
    shape,
    rect: (key, { x, y, w, h }, more) => shape(key, "rect", { x, y, width: Math.max(w, 0), height: Math.max(h, 0), ...more }),
    path: (key, d, more) => d && shape(key, "path", { d, ...more }),
    /** `wordings` is a text or several, longest first. The first that fits in `room` is drawn, or else none. */
    text(key, x, y, wordings, { size = 0.85, room = Infinity, anchor = "middle", ...more } = {}) {
      const text = [wordings].flat().find((one) => emsOf(one) * size * em <= room);
      // Whole sizes only: the browser loads the font anew for each size that it has not met.
      if (text) shape(key, "text", { x, y: y + 0.35 * size * em, "font-size": Math.round(size * em), "text-anchor": anchor, ...more }, text);
    },
  };
}

/** The panel around a mechanism. Like a Plotly panel it has label(), show() and destroy(). */
function makeMechanism(spec, { onCell, onStart, canFetch }) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg"), pen = makePen(svg);
  const holder = h("div", { class: "em-plot em-drawing", tabindex: 0, role: "img", "aria-label": tr("{title}. {hint}", spec) }, svg);
  const view = { t: 1, step: null, cell: null, width: 0 };
  const redraw = () => (waiting ??= requestAnimationFrame(draw));
  const mechanism = mechanisms[spec.drawing.kind](spec.drawing, { select: onCell ?? (() => {}), start: onStart, canFetch, redraw });
  const again = h("button", { class: "em-quiet", "aria-label": tr("Show this step again"), title: tr("Show this step again"), onclick: () => move() },
    icon("M12 5V2L7 6l5 4V7a5.500 5.500 0 1 1-5.500 5.500h-2A7.500 7.500 0 1 0 12 5z"));
  const frame = panelFrame(spec, holder, onCell, [...(mechanism.controls ?? []), again]);
  let waiting = null, motion = null, follow = null;

  function draw() {
    cancelAnimationFrame(waiting);
    waiting = null;
    if (!view.step || !view.width) return;
    view.t = motion ? clamp((performance.now() - motion.began) / motion.lasts, 0, 1) : 1;
    if (view.t < 1) redraw();
    else motion = null;
    pen.frame(view.em, () => mechanism.scene(pen, view));
    frame.element.dataset.moving = Boolean(motion);
  }

  function move(most = Infinity) {
    const lasts = Math.min(1000 * mechanism.seconds(view.step), most);
    motion = lasts > 250 ? { began: performance.now(), lasts } : null;
    redraw();
  }

  function pointOf({ clientX, clientY }) {
    const { left, top } = svg.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  holder.addEventListener("pointerdown", (event) => {
    follow = event.button ? null : event.target.dataset.grab && mechanism.grab(pointOf(event), event.target.dataset.grab);
    if (!follow) return;
    motion = null;
    holder.setPointerCapture(event.pointerId);
  });
  holder.addEventListener("pointermove", (event) => follow?.(pointOf(event), false));
  holder.addEventListener("pointerup", (event) => {
    if (follow) follow(pointOf(event), true);
    else if (event.target.dataset.cell) onCell?.(event.target.dataset.cell);
    follow = null;
  });
  holder.addEventListener("pointercancel", () => (follow = null));
  holder.addEventListener("touchmove", (event) => follow && event.preventDefault(), { passive: false });
  // With the keyboard in the drawing, the arrows go through its shapes, and each shows its formula.
  holder.addEventListener("keydown", (event) => {
    const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    motion = null;
    if (mechanism.nudge?.(by)) return;
    const shapes = [...svg.querySelectorAll("[data-cell]")], cells = [...new Set(shapes.map((shape) => shape.dataset.cell))];
    const cell = neighbour(cells, view.cell, by);
    onCell?.(cell);
    shapes.find((shape) => shape.dataset.cell === cell)?.dispatchEvent(new Event("pointerover", { bubbles: true }));
  });
  const watcher = new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = holder, font = parseFloat(getComputedStyle(holder).fontSize);
    Object.assign(view, { width, height, em: Math.max(font, Math.min(width / 48, height / 24)) }); // a large panel has large text
    draw();
  });
  watcher.observe(holder);

  return {
    element: frame.element,
    spec,
    label: frame.label,
    supply: (fetched) => mechanism.supply?.(fetched),
    /** Say what the next show() will draw. Keys that come sooner start from there, and no frame goes to a motion that is cut short. */
    aim(step, cell) {
      cancelAnimationFrame(waiting);
      view.cell = cell;
      mechanism.aim?.(step, cell);
    },
    /** `lasts` is the most milliseconds that the step's motion may take. With 0 it jumps. */
    show(step, cell, lasts) {
      const stepped = step !== view.step;
      Object.assign(view, { step, cell });
      if (stepped) move(matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : lasts);
      draw();
      frame.fillTable(step);
    },
    destroy() {
      watcher.disconnect();
      cancelAnimationFrame(waiting);
    },
  };
}
