// A PWM that slides along a sequence. emcore/labs/motif/stage/mechanism.py describes the numbers.

/** The E-step's half of the motif mechanism. `stage` is as for any mechanism. */
function motifScan(drawing, stage) {
  const { alphabet, colours, words, width: W } = drawing, strips = [...drawing.strips];
  let strip = strips[0], at = strip.best, scroll = 0, place = null;

  const cellOf = (one, index) => `z:${one.row}:${one.first + one.direction * index}`;
  const usable = () => strip.ratio[0].flatMap((ratio, index) => (ratio === null ? [] : [index])); // windows with no unknown letter
  const select = (near) => stage.select(cellOf(strip, usable().reduce((a, b) => (Math.abs(b - near) < Math.abs(a - near) ? b : a))));
  const chooser = h("select", { "aria-label": words.sequence, onchange() {
    const chosen = strips.find(({ row }) => row === Number(chooser.value));
    stage.select(chosen ? cellOf(chosen, chosen.best) : `peak:${chooser.value}:all`);
  } }, drawing.rows.filter(({ row }) => stage.canFetch || strips.some((one) => one.row === row)).map(({ row, name }) => h("option", { value: row }, name)));
  const starter = stage.start && h("button", { class: "em-action", onclick: () => stage.start({ word: strip.letters.slice(at, at + W) }) }, words.startHere);

  /** Put the PWM under the window that a formula is about, if its stretch of the sequence is here. */
  function follow(cell) {
    const [name, row, start] = (cell ?? "").split(":"), indexIn = (one) => (start - one.first) * one.direction;
    const found = name === "z" && strips.findLast((one) => one.row === Number(row) && indexIn(one) >= 0 && indexIn(one) <= one.letters.length - W);
    if (found) [strip, at] = [found, indexIn(found)];
    if (chooser.value !== String(strip.row)) chooser.value = strip.row;
  }

  /** With no PWM under them, the letters can stand `close`, and more of them fit. */
  function layOut({ width, height, em }, close) {
    const length = strip.letters.length, right = strip.wholes ? Math.min(7 * em, 0.19 * width) : 2.6 * em, room = width - right - 1.3 * em;
    const pitch = Math.min(clamp(room / (length + 1), (close ? 0.68 : length < room / 1.3 / em ? 1.3 : 1.5) * em, 3.2 * em), room / (Math.min(W + 3, length) + 1));
    const shown = Math.min(length, Math.floor(room / pitch + 1e-6) - 1), left = 1.3 * em + pitch + (room - (shown + 1) * pitch) / 2;
    if (at < scroll || at + W > scroll + shown) scroll = Math.abs(at - scroll - (shown - W) / 2) < shown / 2 ? clamp(scroll, at + W - shown, at) : Math.round(at - (shown - W) / 2);
    scroll = clamp(scroll, 0, length - shown);
    const rows = alphabet.length > 4 ? 2 : 4, line = clamp(0.082 * height, 0.95 * em, 1.7 * em), overview = shown < length ? 1.6 * em : 0;
    const grid = height - (rows + (strip.q && rows === 4 ? 2.25 : 1.25)) * line, letters = grid - 0.95 * line;
    return { width, em, pitch, shown, left, right, rows, line, overview, grid, letters, base: letters - 0.85 * line, ceiling: overview + 1.3 * em };
  }

  const xOf = (index) => place.left + (index - scroll) * place.pitch;
  const isErased = (index) => strip.erased.some(([from, to]) => index >= from && index < to);

  function drawOverview(pen, z, opacity) {
    const { left, shown, pitch, overview, em } = place, scale = (shown * pitch) / strip.letters.length, high = overview - 0.35 * em;
    pen.rect("overview", { x: left, y: 1, w: shown * pitch, h: high }, { class: "faint", grab: "overview" });
    pen.path("peaks", z.map((value, i) => (value > 0.01 ? boxPath({ x: left + i * scale, w: Math.max(W * scale, 2), y: 1 + high * (1 - value), h: high * value }) : "")).join(""), { class: "heat", opacity });
    pen.path("erased overview", strip.erased.map(([from, to]) => {
      const [a, b] = [from, to].map((i) => clamp(i, 0, strip.letters.length) * scale);
      return boxPath({ x: left + a, w: b - a, y: 1, h: high });
    }).join(""), { class: "grey" });
    pen.rect("in view", { x: left + scroll * scale, y: 1, w: shown * scale, h: high }, { class: "line", grab: "overview" });
  }

  /** A bar at each window's first letter, and its shadow over the rest of the window. */
  function drawBars(pen, z, grown) {
    const { pitch, shown, base, ceiling } = place, tall = base - ceiling;
    for (let i = scroll; i <= Math.min(scroll + shown - 1, z.length - 1); i++) {
      const h = (z[i] ?? 0) * tall * grown(i), mine = i === at ? " z" : "";
      if (h > 1) pen.rect(`shadow ${i}`, { x: xOf(i), y: base - h, w: Math.min(W, scroll + shown - i) * pitch, h }, { class: "heat", opacity: i === at ? 0.24 : 0.11, "pointer-events": "none" });
      if (z[i] !== null && grown(i)) pen.rect(`bar ${i}`, { x: xOf(i), y: base - h, w: 0.8 * pitch, h: Math.max(h, 0.7) }, { class: "heat", term: `sum${mine}`, cell: cellOf(strip, i) });
    }
  }

  /** The whole of a sequence's probability: on this stretch, on the rest of it, and on there being no site. */
  function drawShares(pen, shares, opacity) {
    const { right, base, ceiling, em, shown } = place, x = xOf(scroll + shown) + 0.6 * em;
    let y = base;
    [["heat", "sum"], ["grey", "sum"], ["faint", "none"]].forEach(([look, term], n) => {
      const h = shares[n] * (base - ceiling), text = shares[n].toFixed(2);
      pen.rect(`whole ${n}`, { x, y: (y -= h), w: 0.7 * em, h }, { class: look, term, opacity });
      if (h > 0.75 * em) pen.text(`whole label ${n}`, x + em, y + h / 2, [`${text} ${words.wholes[n]}`, text], { anchor: "start", size: 0.74, room: right - 1.6 * em + 4, class: "soft", term, opacity });
    });
    pen.text("whole heading", x, ceiling - 0.6 * em, "ΣZ", { anchor: "start", size: 0.74, class: "heat strong", opacity });
    pen.rect("whole", { x, y: ceiling, w: 0.7 * em, h: base - ceiling }, { class: "thin", opacity });
  }

  function drawLetters(pen, index) {
    const { pitch, shown, letters, line, em } = place, size = Math.min(1.15, (1.2 * pitch) / em);
    pen.rect("track", { x: xOf(scroll), y: letters - 0.7 * line, w: shown * pitch, h: 1.4 * line }, { class: "clear", grab: "window" });
    for (let i = scroll; i < scroll + shown; i++) {
      const letter = strip.letters[i], inside = i >= index && i < index + W, colour = isErased(i) ? null : colours[alphabet.indexOf(letter)];
      // The better the background expects a letter, the taller the grey behind it.
      const h = strip.q && colour ? strip.q[i] * 1.32 * line : 0;
      if (h) pen.rect(`q ${i}`, { x: xOf(i) + 0.5, w: pitch - 1, y: letters + 0.66 * line - h, h }, { class: "grey", grab: "window", term: inside ? `factor:${i - index + 1}` : null });
      pen.text(`letter ${i}`, xOf(i + 0.5), letters, letter, { size, class: "strong", style: `fill: ${colour ?? "grey"}`, opacity: inside ? 1 : strip.q ? 0.8 : 0.62 });
    }
    if (strip.q) pen.text("q heading", xOf(scroll) - 0.7 * em, letters + 0.2 * line, words.context, { class: "soft strong" });
    for (const [from, to] of strip.erased) {
      const [a, b] = [from, to].map((i) => xOf(clamp(i, scroll, scroll + shown)));
      if (b > a) pen.path(`erased ${from}`, `M${a} ${letters}H${b}`, { class: "line" });
      pen.text(`erased label ${from}`, (a + b) / 2, place.base - 0.6 * em, words.erased, { size: 0.74, room: b - a, class: "soft halo" });
    }
    for (const [from, to] of strip.known) {
      const [a, b] = [from, to].map((i) => xOf(clamp(i, scroll, scroll + shown)));
      pen.rect(`known ${from}`, { x: a, y: letters + 0.42 * line, w: b - a, h: 3.5 }, { class: "known" });
    }
  }

  /** The PWM under a window, with the cells that the window uses lit, their ratios to the background, and the product. */
  function drawPwm(pen, position, frame, hidden) {
    const { pitch, grid, line, rows, letters, em, width } = place, index = Math.round(position), x = xOf(position);
    const table = drawing.tables[frame], size = Math.min(0.8, line / em / 1.25), bottom = grid + (rows + Boolean(strip.q && rows === 4)) * line;
    const short = (p) => p.toFixed(2).replace(/^0|(?<=^1)\.00/, "");
    const box = (k, row) => ({ x: x + (k - 1) * pitch - (k ? 0 : 0.25 * em), y: grid + row * line, w: pitch, h: line });
    function entry(key, where, c, p, used, term) {
      pen.rect(`cell ${key}`, where, { fill: colours[c], "fill-opacity": used ? 1 : 0.06 + 0.3 * p, class: "parted", grab: "pwm", term });
      pen.text(`p ${key}`, where.x + pitch / 2, where.y + line / 2, short(p), { size, room: pitch * 1.1, class: used ? "on-colour" : "soft" });
    }
    pen.rect("window", { x, y: letters - 0.66 * line, w: W * pitch, h: 1.32 * line }, { class: "line", rx: 4 });
    const rowNames = rows === 4 ? [...alphabet] : strip.q ? [words.proteinRows[0], words.overContext] : words.proteinRows;
    rowNames.forEach((name, row) => pen.text(`row ${row}`, x - (rows === 4 && !strip.q ? pitch + 0.5 * em : 0.3 * em), grid + (row + 0.5) * line, name, { anchor: "end", size, class: "strong" }));
    if (rows === 4 && strip.q) pen.text("background", x - 0.3 * em, bottom - 0.5 * line, words.overContext, { size, anchor: "end", class: "strong" });
    else if (rows === 4) {
      rowNames.forEach((_, c) => entry(`${c} 0`, box(0, c), c, table[c][0], false, `p:${c}:0`));
      pen.text("background", x - 0.3 * em, bottom + 0.6 * line, words.overBackground, { size, anchor: "end", class: "soft" });
    }
    for (let k = 1; k <= W; k++) {
      const i = index + k - 1, used = isErased(i) ? -1 : alphabet.indexOf(strip.letters[i]), term = `factor:${k}`;
      if (rows === 4) rowNames.forEach((_, c) => entry(`${c} ${k}`, box(k, c), c, table[c][k], c === used, `p:${c}:${k}${c === used ? ` ${term}` : ""}`));
      else if (used >= 0) (strip.q ? [k] : [k, 0]).forEach((column, row) => entry(`${row} ${k}`, box(k, row), used, table[used][column], !row, term));
      if (strip.q && used >= 0) {
        const where = { ...box(k, 0), y: bottom - line };
        pen.rect(`cell q ${k}`, where, { class: "grey parted", grab: "pwm", term });
        pen.text(`p q ${k}`, where.x + pitch / 2, where.y + line / 2, short(strip.q[i]), { size, room: pitch * 1.1 });
      }
      const ratio = used < 0 ? "" : strip.q ? table[used][k] / strip.q[i] : drawing.ratios[frame][used][k - 1], text = ratio >= 0.1 && ratio < 10 ? ratio.toFixed(1) : brief(ratio, ratio < 1 ? 1 : 2).replace(/^0\./, ".");
      pen.text(`ratio ${k}`, x + (k - 0.5) * pitch, bottom + 0.6 * line, pitch > 2 * em ? [`×${text}`, text] : text, { size, room: pitch * 1.1, term });
    }
    const product = strip.ratio[hidden][index], end = x + W * pitch + 0.3 * em;
    if (product !== null) pen.text("product", end, bottom + 0.6 * line, [filledIn(words.product, brief(product)), `= ${brief(product, 2)}`], { anchor: "start", room: width - end, class: "strong", term: "ratio" });
  }

  return {
    controls: [chooser, starter].filter(Boolean),
    supply: (fetched) => strips.push(fetched),
    follow,
    nudge(by) {
      select((by > 0 ? usable().find((index) => index > at) : usable().findLast((index) => index < at)) ?? at);
      return true;
    },
    /** Draw this strip from now on, with the PWM under this one of its windows. */
    put: (one, index) => ([strip, at] = [one, index]),
    place: () => place,
    /** `below(pen, place, xOf)` draws something else in place of the PWM and the chosen window. */
    scene(pen, view, below) {
      follow(view.cell);
      place = layOut(view, Boolean(below));
      const { step, t } = view, { hidden } = step, frame = Math.min(hidden, strip.z.length - 1), { em, base, ceiling, shown } = place;
      const before = step.kind === "adjust" && !below && strip.z[hidden - 1], eased = phase(t, 0.1, 0.9);
      const z = hidden ? strip.z[frame].map((value, i) => (before && value !== null ? mix(before[i], value, eased) : value)) : [];
      // An E-step slides the PWM through the windows in view, and then back to the chosen one.
      const last = scroll + shown - W, sliding = step.kind === "E" && t < 1, swept = mix(scroll, last, Math.min(t / 0.8, 1));
      const position = sliding ? mix(swept, at, phase(t, 0.82, 1)) : at, index = Math.round(position);
      if (place.overview) drawOverview(pen, z, sliding ? phase(t, 0.8, 1) : 1);
      pen.path("axis", `M${xOf(scroll)} ${ceiling}h-4m4 0V${base}h${shown * place.pitch}`, { class: "thin" });
      for (const [name, y] of [["1", ceiling], ["Z", (base + ceiling) / 2], ["0", base]]) pen.text(`axis ${name}`, xOf(scroll) - 0.7 * em, y, name, { class: name === "Z" ? "heat strong" : "soft", size: name === "Z" ? 1 : 0.72 });
      drawBars(pen, z, (i) => (sliding ? Math.max(phase(swept - i, -0.6, 1), phase(t, 0.8, 0.9)) : 1));
      if (hidden && strip.wholes) drawShares(pen, strip.wholes[frame], sliding ? phase(t, 0.8, 1) : 1);
      drawLetters(pen, below ? NaN : index);
      if (below) return below(pen, { ...place, scroll }, xOf);
      drawPwm(pen, position, step.params, frame);
      if (!sliding && hidden && z[at] !== null) {
        pen.text("z", xOf(at), base - z[at] * (base - ceiling) - 0.65 * em, `Z = ${shareText(z[at])}`, { anchor: "start", size: 0.95, class: "strong halo", term: "z" });
      }
    },
    grab(from, shape) {
      const began = at, { left, pitch, shown } = place;
      // The PWM stays where it was taken hold of, and a click elsewhere on the sequence brings it there.
      const clicked = Math.floor((from.x - left) / pitch) + scroll, held = shape === "pwm" || (clicked >= at && clicked < at + W) ? clicked - began : 0;
      return ({ x }, released) => {
        if (shape === "overview") select(((x - left) / (shown * pitch)) * strip.letters.length - W / 2);
        else select(Math.floor((x - left) / pitch) + scroll - (released && shape === "window" && Math.abs(x - from.x) < 3 ? 0 : held));
      };
    },
  };
}
