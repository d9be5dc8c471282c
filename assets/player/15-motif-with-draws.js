// Gibbs sampling: a map of every sequence's site, beside the motif's stack or its scan.
// emcore/labs/motif/stage/gibbs/mechanism.py describes the numbers.

const BAND = 0.14; // of the height, for the sequences that are not in view

/** A pen whose origin is at (x, y). Its shapes cannot be dragged, and its windows have no formulas to click for. */
function penAt(pen, x, y) {
  const moved = (more = {}) => ({ ...more, grab: null, cell: more.cell?.startsWith("p:") ? more.cell : null, transform: `translate(${x} ${y}) ${more.transform ?? ""}` });
  return {
    rect: (key, box, more) => pen.rect(key, box, moved(more)),
    path: (key, d, more) => pen.path(key, d, moved(more)),
    text: (key, left, top, wordings, more) => pen.text(key, left, top, wordings, moved(more)),
  };
}

mechanisms.gibbs = (drawing, stage) => {
  const { alphabet, colours, words, windows, draws, strips, width: W } = drawing;
  // At the start and at the end no sequence is held out, and the stack's heading must not say so.
  const headings = { ...words };
  const stack = motifStack({ ...drawing, words: headings }, stage, lineUp), scan = draws.length && motifScan(drawing, { ...stage, start: null });

  /** Each sequence in view has a row of one height, in the map and in the stack alike. */
  const rowHeight = (one, top, floor) => ((floor - top) * (one.others ? 1 - BAND : 1)) / one.windows.length;

  /** The sites lined up. The held-out one leaves a gap. Returns each letter that is counted, with its box. */
  function lineUp(pen, one, place, { t }) {
    const { em, pitch, block, xs, top, floor, drawnAs, across, drawBand } = place, h = rowHeight(one, top, floor), cells = [];
    const gap = h > 5 && pitch > 6 ? 1 : 0, size = Math.min(h * 0.92, pitch * 1.1, 1.15 * em) / em, gone = phase(t, 0.06, 0.3);
    one.windows.forEach((id, n) => {
      const y = top + n * h, out = !one.z[n], x = xs[0] - out * gone * 2.5 * em, opacity = out ? 1 - gone : 1;
      if (out) pen.rect("gap", { x: xs[0] + 0.5, y: y + 0.5, w: block - 2, h: h - 2 }, { class: "line dashed", opacity: gone });
      if (out) pen.text("gap label", xs[0] + block / 2, y + h / 2 - 0.5, words.heldOut, { size: Math.min(0.8, h / em), room: block, class: "strong", opacity: phase(t, 0.24, 0.34) });
      [...windows[id].word].forEach((letter, column) => {
        const c = alphabet.indexOf(letter), k = column + 1, left = x + across(k) * pitch;
        pen.rect(`site ${n} ${k}`, { x: left, y, w: pitch - gap, h: h - gap }, { fill: colours[drawnAs(c)], opacity });
        if (pitch > 0.45 * em && h > 0.55 * em) pen.text(`site letter ${n} ${k}`, left + pitch / 2, y + h / 2, alphabet[drawnAs(c)], { size, class: "on-colour", opacity });
        if (!out) cells.push({ c, k, y, h, count: 1 });
      });
    });
    return one.others ? [...cells, ...drawBand(pen, one, place, top + one.windows.length * h, (BAND * (floor - top)) / one.rest, 1)] : cells;
  }

  /** Every sequence as a line with its site on it. Returns the held-out one's row, and where a window lies in it. */
  function drawMap(pen, box, one, draw, { t, step, em }) {
    const top = box.y + 1.5 * em, floor = box.y + box.h - box.foot, h = rowHeight(one, top, floor), size = Math.min(0.78, h / em);
    const nameEnd = Math.min(0.34 * box.w, 5 * em), track = { x: nameEnd + 0.4 * em, w: box.w - nameEnd - 0.9 * em }, high = Math.min(0.7 * h, 0.7 * em);
    const markOf = ([from, to], n) => ({ x: track.x + from * track.w, w: Math.max((to - from) * track.w, 3), y: top + (n + 0.5) * h - high / 2, h: high });
    const siteOf = (id, n) => markOf([windows[id].left, windows[id].right], n), gone = step.kind === "M" ? phase(t, 0.06, 0.3) : 1;
    const row = draw && { x: 1, y: top + draw.row * h, w: box.w - 1, h };
    pen.text("map heading", box.w / 2, box.y + 0.65 * em, words.map, { room: 0.88 * box.w, class: "strong" });
    if (row) pen.rect("held row", row, { class: "heat", rx: 3, opacity: 0.16 * gone });
    one.windows.forEach((id, n) => {
      const held = n === draw?.row, y = top + (n + 0.5) * h, opacity = held || !draw || step.kind === "M" ? 1 : 0.5;
      // A name ends in the strand of its site, and a held-out sequence has none until it is drawn.
      const name = !held ? windows[id].name : step.kind === "adjust" && t === 1 ? windows[draw.site].name : windows[id].name.map((one) => one.replace(/ [+−]$/, ""));
      if (h > 0.55 * em) pen.text(`map name ${n}`, nameEnd, y, name, { anchor: "end", size, room: nameEnd - 2, class: held ? "strong" : "soft" });
      pen.path(`map track ${n}`, `M${track.x} ${y}h${track.w}`, { class: held ? "line" : "thin" });
      drawing.erased[id].forEach((span, i) => pen.rect(`map erased ${n} ${i}`, markOf(span, n), { class: "grey" }));
      drawing.known[id].forEach((span, i) => pen.rect(`map known ${n} ${i}`, { ...markOf(span, n), y: y + high / 2, h: Math.min(3, 0.2 * h) }, { class: "known" }));
      pen.rect(`map site ${n}`, siteOf(id, n), { class: "heat", opacity: held ? 1 - gone : opacity });
      if (held) pen.rect("old site", siteOf(id, n), { class: "thin dashed", opacity: gone });
    });
    if (one.others) pen.text("map others", track.x + track.w / 2, floor - (BAND * (floor - top)) / 2, filledIn(words.others, brief(one.others)), { size: 0.78, room: track.w, class: "soft" });
    return row && { row, site: siteOf(draw.site, draw.row) };
  }

  /** The bars of Z lie down end to end, a random number falls on them, and the window that it hits is the site. */
  function drawLine(pen, place, xOf, draw, t) {
    const { em, pitch, shown, scroll, base, ceiling, letters, line, grid, height } = place, [strip, at] = [strips[draw.drawn[0]], draw.drawn[1]];
    const lane = { x: xOf(scroll), w: shown * pitch, y: grid + 0.3 * (height - grid), h: Math.min(1.7 * em, 0.28 * (height - grid)) }, foot = lane.y + lane.h;
    const laid = phase(t, 0.3, 0.42), hit = phase(t, 0.66, 0.74), pieceOf = ([from, to]) => ({ ...lane, x: lane.x + from * lane.w, w: (to - from) * lane.w });
    const window = { x: xOf(at), y: letters - 0.66 * line, w: W * pitch, h: 1.32 * line }, picked = pieceOf(draw.pieces.find((piece) => piece[2] === at));
    pen.rect("lane", lane, { class: "heat", opacity: 0.2 * laid });
    draw.pieces.forEach((piece, n) => {
      const i = piece[2], inView = i >= scroll && i < scroll + shown, z = piece[1] - piece[0], to = pieceOf(piece), u = inTurn(t, 0, 0.42, n, draw.pieces.length);
      const bar = { x: xOf(i), w: 0.8 * pitch, y: base - z * (base - ceiling), h: z * (base - ceiling) }, box = inView ? mixBox(bar, to, u) : to;
      pen.rect(`piece ${n}`, box, { class: box.w > 3 ? "heat parted" : "heat", opacity: (inView ? 1 : laid) * (i === at ? 1 : 1 - 0.55 * hit), term: i === at && hit ? "z" : null });
      pen.text(`piece z ${n}`, to.x + to.w / 2, lane.y + lane.h / 2, z.toFixed(2), { size: 0.78, room: to.w - 4, class: "strong halo", opacity: laid });
    });
    for (const end of [0, 1]) pen.text(`lane end ${end}`, lane.x + end * lane.w + (end - 0.5) * 1.2 * em, lane.y + lane.h / 2, `${end}`, { size: 0.78, class: "soft", opacity: laid });
    // The pointer runs to and fro, ever more slowly, and stops at u.
    const run = 1 - (1 - clamp((t - 0.42) / 0.26, 0, 1)) ** 2, turned = (run * (2 + draw.u)) % 2, x = lane.x + Math.min(turned, 2 - turned) * lane.w, opacity = phase(t, 0.4, 0.44);
    const right = draw.u < 0.5;
    pen.text("lane label", right ? lane.x + lane.w : lane.x, foot + 0.8 * em, words.line, { anchor: right ? "end" : "start", size: 0.78, room: 0.5 * lane.w - 3 * em, class: "soft", opacity: laid });
    pen.path("pick", ribbon(window.x, window.w, window.y + window.h, picked.x, Math.max(picked.w, 1.5), lane.y), { class: "heat", opacity: 0.22 * hit });
    pen.path("pointer", `M${x} ${lane.y - 3}V${foot + 0.3 * em}l${-0.35 * em} ${0.6 * em}h${0.7 * em}L${x} ${foot + 0.3 * em}`, { class: "line", style: "fill: var(--em-ink); stroke-width: 2.5", opacity, term: "u" });
    pen.text("chance", clamp(x, lane.x + 2 * em, lane.x + lane.w - 2 * em), foot + 1.55 * em, filledIn(words.chance, draw.u.toFixed(2)), { class: "strong", opacity: hit, term: "u" });
    pen.rect("window", window, { class: "chosen", rx: 4, opacity: hit });
    pen.text("z", xOf(at), base - strip.z[0][at] * (base - ceiling) - 0.65 * em, `Z = ${shareText(strip.z[0][at])}`, { anchor: "start", size: 0.95, class: "strong halo", term: "z", opacity: hit });
    return window;
  }

  return {
    controls: stack.controls,
    seconds: ({ kind }) => ({ start: 0, E: 2.4, adjust: 3.4 })[kind] ?? 3,
    scene(pen, view) {
      const { step, t, em, width, height } = view, scanning = step.kind === "E" || step.kind === "adjust";
      const draw = scanning || step.kind === "M" ? draws[step.params - 1] : null, wide = width > 34 * em;
      // The map stands to the left, or on a narrow screen above.
      const box = wide ? { y: 0, w: Math.min(14 * em, 0.24 * width), h: height, foot: 1.2 * em } : { y: 0, w: width, h: 0.36 * height, foot: 0.2 * em };
      const origin = wide ? { x: box.w + 0.8 * em, y: 0 } : { x: 0, y: box.h };
      const inner = { ...view, width: width - origin.x, height: height - origin.y }, beside = penAt(pen, origin.x, origin.y);
      const held = drawMap(pen, box, drawing.stacks[step.params], draw, view);
      for (const control of stack.controls) if (control.hidden !== scanning) control.hidden = scanning;
      headings.aligned = draw ? words.aligned : words.sites;
      if (!scanning) return stack.scene(beside, inner);

      const [strip, at] = step.kind === "E" ? draw.likeliest : draw.drawn;
      scan.put(strips[strip], at);
      const landing = scan.scene(beside, inner, step.kind === "adjust" ? (pen, place, xOf) => drawLine(pen, { ...place, height: inner.height }, xOf, draw, t) : null);
      if (wide) {
        // The held-out sequence's row opens out into its letters.
        const { letters, line, left } = scan.place(), [x0, x1] = [box.w, origin.x + left - 0.2 * em], x = (x0 + x1) / 2, { y, h } = held.row, [high, low] = [letters - 0.66 * line, letters + 0.66 * line];
        pen.path("opening", `M${x0} ${y}C${x} ${y} ${x} ${high} ${x1} ${high}V${low}C${x} ${low} ${x} ${y + h} ${x0} ${y + h}z`, { class: "heat", opacity: 0.16 });
      }
      if (landing) {
        const from = { ...landing, x: landing.x + origin.x, y: landing.y + origin.y }, u = phase(t, 0.8, 1);
        pen.rect("new site", mixBox(from, held.site, u), { class: "heat", opacity: Math.min(phase(t, 0.76, 0.82), 0.4 + 0.6 * u) });
      }
    },
  };
};
