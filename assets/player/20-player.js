// The player: controls, a sentence, panels and a formula, stepped without asking the server.

const ICONS = {
  first: "M5 5h3v14H5zm14 0v14L9 12z",
  back: "M16 4.5 8.5 12l7.5 7.5-2.1 2.1L4.3 12l9.6-9.6z",
  play: "M7 4v16l13-8z",
  pause: "M6 4h4v16H6zm8 0h4v16h-4z",
  last: "M16 5h3v14h-3zM5 5v14l10-7z",
  present: "M3 3h7v2.5H5.5V10H3zm11 0h7v7h-2.5V5.5H14zM3 14h2.5v4.5H10V21H3zm15.5 0H21v7h-7v-2.5h4.5z",
};
const HURRIED = 130, PAUSE = 38; // milliseconds between steps that come too fast to watch, and before figures catch up
const LEAST_FIT = 0.68; // of a formula's usual size
const SPEEDS = [0.25, 0.5, 1, 2, 5, 20, 100]; // steps a second

/** The players on the page. The keys go to the first, and touching a player makes it the first. */
let players = [];

/** Whether the focus got where it is by the Tab key. If not, it is only left over from a click. */
let tabbed = false;
document.addEventListener("pointerdown", () => (tabbed = false), true);

// A modal dialog is a section. A menu that pops up is not, and a clicker still works while it is open.
const TYPING = "textarea, [contenteditable], [role=listbox], section[role=dialog], [aria-expanded=true][role=combobox]";
const BOXES = "input:not([type=checkbox], [type=radio], [type=range], [role=combobox])";

function keysAreTaken({ target, key }) {
  if (target.closest?.(TYPING)) return true;
  if (key.startsWith("Page")) return false; // a clicker works wherever else the focus is
  if (target.matches?.(BOXES) || target.closest?.(players[0].editors)) return true;
  if (tabbed && target.closest?.(".em-table")) return !["p", "P", "Escape"].includes(key); // the rest scroll it
  if (tabbed && target.closest?.(".em-drawing")) return key.startsWith("Arrow");
  if (target.matches?.("[role=combobox]") && key.toLowerCase() === "p") return true;
  if (!tabbed) return false;
  if (key === " " && target.closest?.("button, a, summary, [type=checkbox], [role=combobox]")) return true;
  return Boolean(target.closest?.("select, [type=radio], [role=radio], [role=tab]"));
}

document.addEventListener("keydown", (event) => {
  tabbed ||= event.key === "Tab";
  const action = players.find((player) => player.listens())?.keys[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey || keysAreTaken(event)) return;
  if (action() === false) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.key === " " && !tabbed) event.target.blur?.(); // or its release would press a focused button
}, true);

/** One cell's formula, with the numbers of a frame in its {slots}. */
function formulaOf(sheet, cell, frame) {
  const { symbol, working, value, words, aside } = sheet.cells[cell], remark = sheet.remarks[frame], numbers = sheet.numbers[frame];
  const parts = sheet.blank[frame] ? [symbol, "<mo>?</mo>"] : remark ? [symbol, value] : [symbol, working, value + aside];
  const math = h("div", { class: "em-math", tabindex: 0, role: "group", "aria-label": tr("Formula") });
  const markup = parts.join("<mo>=</mo>").replace(/\{(\d+)\}/g, (_, slot) => numberText(numbers[slot]));
  math.innerHTML = `<math displaystyle="true">${markup}</math>`;
  return [math, h("p", {}, remark || words)];
}

/**
 * host.step, host.cell, host.locked, host.presenting, host.autoplay: how it begins
 * host.inMotion                                   whether the step that it begins at is shown in motion
 * host.amidText                                   whether it leaves the keys to the page while it is out of view
 * host.editors                                    a selector of the page's own widgets that need the arrow keys
 * host.onChange({step, cell, last, presenting})   after every change; `cell` only if the user chose it
 * host.onFetch(cell, step)                        a formula that did not travel is wanted; answer with .supply()
 * host.onStart(where, step)                       the learner wants EM to start from a place in the mechanism
 * host.onPoint(data)                              a click on a trace that reports its clicks
 */
kinds.player = (element, payload, host) => {
  const { steps, sheets } = payload, last = steps.length - 1;
  let step = Math.max(0, Math.min(host.step ?? 0, last)), locked = Boolean(host.locked);
  // The formula is about what the step's sentence is about, until the learner chooses a cell for the E-steps or the M-steps.
  const cells = {}, fetched = [];
  const cellOfStep = () => cells[["M", "move"].includes(steps[step].kind) ? "params" : "hidden"] ?? steps[step].cell ?? payload.cell;
  const sheetOf = (name) => [...sheets, ...fetched].find((sheet) => sheet.cells[name]);
  const fetchable = (name) => /^(z|peak):/.test(name) && Boolean(host.onFetch);
  let cell = cellOfStep(), chosen, timer = null, pending = null, catchingUp = null, asking = null, asked = null;
  let steppedAt = -Infinity, lasts = step && !host.inMotion ? 0 : Infinity; // the most milliseconds that the next motion may take

  const button = (name, label, action) => h("button", { "aria-label": label, title: label, onclick: action }, icon(ICONS[name]));
  const first = button("first", tr("First step"), () => jump(0));
  const back = button("back", tr("Back"), () => jump(step - 1));
  const nextName = h("span");
  const next = h("button", { class: "em-next", onclick: () => jump(step + 1) }, nextName, icon(ICONS.back));
  const play = button("play", tr("Play"), togglePlay);
  const end = button("last", tr("Last step"), () => jump(last));
  const speed = h("select", { "aria-label": tr("Speed"), title: tr("Steps a second"), onchange: () => timer && start() },
    SPEEDS.map((value) => h("option", { value, selected: value === (last > 400 ? 20 : last > 80 ? 2 : 0.5) && "" }, tr("{value}/s", { value }))));
  const scrubber = h("input", { class: "em-scrubber", type: "range", min: 0, max: last, "aria-label": tr("Step"),
    oninput: () => jump(scrubber.valueAsNumber) });
  const label = h("span", { class: "em-label" });
  const present = button("present", tr("Presenter mode"), togglePresenting);
  const sentence = h("p", { class: "em-sentence", "aria-live": "polite", "aria-atomic": "true" });
  const formula = h("div", { class: "em-formula", hidden: !sheets.length && "" });
  const panels = payload.panels.map((spec, turn) => (spec.drawing ? makeMechanism : makePanel)(spec, {
    onCell: sheets.length ? select : undefined,
    onPoint: host.onPoint,
    onStart: host.onStart && ((where) => host.onStart(where, step)),
    canFetch: Boolean(host.onFetch),
    frames: 1 + Math.max(...steps.map((one) => one[spec.role] ?? 0)),
    turn,
  }));
  const [mechanism] = panels.filter(({ spec }) => spec.drawing), figures = panels.filter(({ spec }) => !spec.drawing);
  const controls = h("div", { class: "em-controls", role: "group", "aria-label": tr("Player") },
    first, back, next, play, end, speed, scrubber, label, present);
  const root = h("div", { class: "em-player" },
    controls,
    sentence,
    h("div", { class: "em-stage", style: `--grid: ${payload.grid}` }, panels.map((panel) => panel.element)),
    formula,
    payload.notes.length ? h("ul", { class: "em-notes", tabindex: 0 }, payload.notes.map((note) => h("li", {}, note))) : null);

  lightTerms(root, formula);
  const presenting = () => root.classList.contains("em-presenting");

  function setPresenting(on) {
    if (on === presenting()) return false;
    root.classList.toggle("em-presenting", on);
    present.setAttribute("aria-pressed", on);
    render();
  }

  function togglePresenting() {
    setPresenting(!presenting());
  }

  function showFormula() {
    const sheet = sheetOf(cell);
    clearTimeout(asking);
    if (sheet) {
      const focused = formula.contains(document.activeElement);
      formula.replaceChildren(...formulaOf(sheet, cell, steps[step][sheet.role]));
      if (focused) formula.firstChild.focus({ preventScroll: true });
      return;
    }
    const words = host.onFetch ? tr("Fetching this window's numbers…") : tr("At this size, only the app can show this window's formula, in “Step through”.");
    formula.replaceChildren(h("p", {}, words));
    // Not at once, since a PWM that is being dragged passes many windows.
    if (fetchable(cell) && asked !== cell) asking = setTimeout(() => host.onFetch((asked = cell), step), 180);
  }

  /** A long formula shrinks to fit, as far as it stays readable. Beyond that it breaks into lines. */
  function fitFormula() {
    const box = formula.querySelector(".em-math");
    if (!(box?.scrollWidth > box?.clientWidth) || box.style.length) return;
    const fit = (0.98 * box.clientWidth) / box.scrollWidth;
    box.style.setProperty("--fit", Math.max(LEAST_FIT, fit));
    if (fit >= LEAST_FIT) return;
    const whole = box.firstChild, pieces = [whole.cloneNode()];
    for (const part of [...whole.children]) {
      if (["=", "×"].includes(part.textContent) || part.localName === "mtext") pieces.push(whole.cloneNode());
      pieces.at(-1).append(part);
    }
    box.replaceChildren(...pieces);
    box.classList.add("em-broken");
  }

  function choose(name) {
    cell = chosen = cells[sheetOf(name)?.role ?? "hidden"] = name;
  }

  function select(name) {
    if (name === cell && name === chosen) return;
    choose(name);
    render();
  }

  /** Text changes at once, and the mechanism with the next frame. While steps come fast, the figures wait for a pause. */
  function render(hurried = false) {
    scrubber.value = step;
    scrubber.setAttribute("aria-valuetext", steps[step].label);
    label.textContent = steps[step].label;
    sentence.textContent = steps[step].sentence;
    root.dataset.kind = steps[step].kind;
    const coming = step < last ? steps[step + 1].name : tr("Done");
    nextName.textContent = coming;
    next.setAttribute("aria-label", tr("Next: {step}", { step: coming }));
    for (const [control, off] of [[first, !step], [back, !step], [next, step === last], [end, step === last], [play, !last]]) {
      control.setAttribute("aria-disabled", locked || off);
    }
    scrubber.disabled = locked;
    for (const panel of panels) {
      panel.label(steps[step]);
      panel.element.classList.toggle("em-changed", panel.spec.role === steps[step].changed);
    }
    showFormula();
    clearTimeout(catchingUp);
    cancelAnimationFrame(pending);
    mechanism?.aim(steps[step], cell);
    delete root.dataset.drawn;
    pending = requestAnimationFrame(() => {
      mechanism?.show(steps[step], cell, lasts);
      if (hurried) figures.forEach((panel) => panel.wait());
      else showFigures();
      // The pause begins once this frame is painted, or a slow frame would itself count as one.
      if (hurried) catchingUp = setTimeout(() => (catchingUp = setTimeout(showFigures, PAUSE)));
    });
    host.onChange?.({ step, cell: chosen, last: step === last, presenting: presenting() });
  }

  function showFigures() {
    const began = performance.now();
    for (const panel of figures) panel.show(steps[step], cell);
    fitFormula();
    if (window.Plotly || !figures.length) root.dataset.drawn = step;
    steppedAt += performance.now() - began; // or, on a slow computer, drawing would make every step look unhurried
  }

  /** Only a single step forwards is shown in motion, and so is a return to the start. */
  function go(target) {
    target = clamp(target, 0, last);
    if (locked || target === step) return;
    const hurried = performance.now() - steppedAt < HURRIED;
    lasts = hurried || (target !== step + 1 && target) ? 0 : timer ? 900 / speed.value : Infinity;
    [step, steppedAt] = [target, performance.now()];
    cell = cellOfStep();
    render(hurried);
  }

  function jump(target) {
    stop();
    go(target);
  }

  function setPlaying(on) {
    play.replaceChildren(icon(on ? ICONS.pause : ICONS.play));
    for (const name of ["aria-label", "title"]) play.setAttribute(name, on ? tr("Pause") : tr("Play"));
    sentence.setAttribute("aria-live", on ? "off" : "polite");
  }

  function stop() {
    clearInterval(timer);
    timer = null;
    setPlaying(false);
  }

  function start() {
    stop();
    const stride = Math.ceil(speed.value / 10);
    timer = setInterval(() => {
      go(step + stride);
      if (step === last) stop();
    }, (1000 * stride) / speed.value);
    setPlaying(true);
  }

  function togglePlay() {
    if (timer || locked) return stop();
    start();
    go(step === last ? 0 : step + 1);
  }

  const [forward, backward] = [() => jump(step + 1), () => jump(step - 1)];
  const player = {
    root,
    listens() {
      if (!root.isConnected || !host.amidText) return root.isConnected;
      const { top, bottom } = root.getBoundingClientRect();
      return (top + bottom) / 2 > 0 && (top + bottom) / 2 < innerHeight;
    },
    editors: host.editors ?? "textarea",
    keys: {
      ArrowRight: forward, PageDown: forward, ArrowLeft: backward, PageUp: backward,
      Home: () => jump(0), End: () => jump(last), " ": togglePlay,
      p: togglePresenting, P: togglePresenting, Escape: () => setPresenting(false),
    },
    go: jump,
    unlock() {
      locked = false;
      render();
    },
    /** The answer to onFetch. It is empty if the run has no such cell. */
    supply({ cell: found, sheet, strip }) {
      if (sheet) fetched.push(sheet);
      if (strip) mechanism?.supply(strip);
      if (cell === asked && found) choose(found);
      else if (cell === asked) [cells.hidden, chosen] = [];
      if (!chosen) cell = cellOfStep();
      asked = null; // a peak can be asked for again
      render();
    },
    destroy() {
      stop();
      cancelAnimationFrame(pending);
      [catchingUp, asking].forEach(clearTimeout);
      players = players.filter((other) => other !== player);
      panels.forEach((panel) => panel.destroy());
    },
  };
  for (const name of ["pointerdown", "focusin"]) {
    root.addEventListener(name, () => (players = [player, ...players.filter((other) => other !== player)]));
  }
  players.push(player);
  if (figures.length && !window.Plotly) fetchPlotly().then(() => players.includes(player) && showFigures());
  element.replaceChildren(root);
  if (host.cell && (sheetOf(host.cell) || fetchable(host.cell))) choose(host.cell);
  root.classList.toggle("em-presenting", Boolean(host.presenting));
  present.setAttribute("aria-pressed", presenting());
  render();
  if (host.autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches) start();
  return player;
};
