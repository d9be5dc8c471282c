// Windows that stack into the logo. emcore/labs/motif/stage/mechanism.py describes the numbers.

const FAINT_Z = 0.15; // windows below it are drawn paler, so that the tall ones stand out

/** The M-step's half of the motif mechanism. `lineUp` draws the windows in another way than `drawAligned`, without names. */
function motifStack(drawing, stage, lineUp) {
  const { alphabet, colours, words, windows, beta, width: W } = drawing, letters = [...alphabet].map((_, c) => c);
  const outlines = drawing.outlines.map((polygons) => polygons.map((points) => `M${points.join(" ")}z`).join(""));
  let reversed = false;
  const flipper = drawing.reverse_complement && h("button", { class: "em-action", "aria-pressed": "false", onclick() {
    flipper.setAttribute("aria-pressed", (reversed = !reversed));
    stage.redraw();
  } }, words.reverse);
  // The reverse complement draws the columns from the right, and each letter as its partner.
  const drawnAs = (c) => (reversed ? 3 - c : c), across = (k) => (reversed ? W - k : k - 1);

  function layOut({ width, height, em }) {
    const names = width > 34 * em && !lineUp ? Math.min(13 * em, 0.21 * width) : 0, gap = Math.min(2.6 * em, 0.05 * width);
    const pitch = Math.min((width - names - 2 * gap - 2.2 * em) / (3 * W), 3.4 * em), block = W * pitch;
    const left = names + (width - names - 2 * gap - 3 * block - 1.9 * em) / 2;
    const xs = [0, 1, 2].map((n) => left + n * (block + gap));
    return { em, names, gap, pitch, block, xs, top: 1.5 * em, floor: height - 1.2 * em };
  }

  /** For each letter of a column, its box in the finished stack: the likeliest on top, as in a logo. */
  function boxesOf(table, k, { top, floor }) {
    const boxes = [];
    let y = top;
    for (const c of letters.toSorted((a, b) => table[b][k] - table[a][k])) {
      boxes[c] = { y, h: table[c][k] * (floor - top) };
      y += boxes[c].h;
    }
    return boxes;
  }

  /** The windows leave their sequences and line up. Returns each letter of each, with its box. */
  function drawAligned(pen, stack, place, perCount, { t, cell }) {
    const { em, names, pitch, block, xs, top } = place, cells = [], nameEnd = xs[0] - names + 0.36 * names;
    const track = { x: nameEnd + 0.3 * em, w: 0.64 * names - 2.9 * em }, tracks = [], marks = [], flying = letters.map(() => [[], []]), rows = [];
    let y = top;
    stack.windows.forEach((id, n) => {
      const { word, left: from, right: to } = windows[id], row = { x: xs[0], y, w: block, h: stack.z[n] * perCount }, middle = y + row.h / 2;
      const high = Math.min(row.h, 0.45 * em), home = { x: track.x + from * track.w, w: Math.max((to - from) * track.w, 2), y: middle - high / 2, h: high };
      const u = inTurn(t, 0, 0.32, n, stack.windows.length), now = mixBox(names ? home : { ...row, w: 0 }, row, u);
      if (row.h > 2.5) tracks.push(`M${track.x} ${middle}h${track.w}`);
      marks.push(boxPath(home));
      [...word].forEach((letter, column) => {
        const c = alphabet.indexOf(letter), k = column + 1, gap = now.h > 5 && pitch > 6 ? 1 : 0;
        flying[c][Number(stack.z[n] < FAINT_Z)].push(boxPath({ x: now.x + (across(k) * now.w) / W, w: now.w / W - gap * u, y: now.y, h: now.h - gap }));
        cells.push({ c, k, y, h: row.h, count: stack.z[n] });
      });
      rows.push({ id, row, middle, z: stack.z[n], opacity: Number(u === 1 && row.h > 0.55 * em) });
      y += row.h;
    });
    if (names) pen.path("tracks", tracks.join(""), { class: "thin" });
    if (names) pen.path("marks", marks.join(""), { class: "heat" });
    for (const c of letters) {
      pen.path(`aligned ${c}`, flying[c][0].join(""), { fill: colours[drawnAs(c)] });
      pen.path(`aligned faint ${c}`, flying[c][1].join(""), { fill: colours[drawnAs(c)], opacity: 0.45 });
    }
    for (const { id, row, middle, z, opacity } of rows) {
      const { word, name, cell: its } = windows[id], size = Math.min(row.h * 0.92, pitch * 1.1, 1.15 * em) / em, small = Math.min(0.78, row.h / em);
      if (row.h > 2) pen.rect(`window ${id}`, row, { class: its === cell ? "chosen" : "clear", cell: its, term: its === cell ? "z" : null });
      const drawn = [...word].map((letter) => alphabet[drawnAs(alphabet.indexOf(letter))]).join("");
      if (pitch > 0.45 * em) pen.text(`word ${id}`, [...word].map((_, column) => xs[0] + (across(column + 1) + 0.5) * pitch).join(" "), middle, drawn, { size, class: "on-colour", opacity });
      if (!names) continue;
      pen.text(`name ${id}`, nameEnd, middle, name, { anchor: "end", size: small, room: nameEnd, class: "soft", opacity });
      pen.text(`z ${id}`, xs[0] - 0.3 * em, middle, z.toFixed(2), { anchor: "end", size: small, opacity });
    }
    return [...cells, ...drawBand(pen, stack, place, y, perCount, phase(t, 0.2, 0.32))];
  }

  /** The windows that are not drawn share one band from y down, which holds their letters all the same. */
  function drawBand(pen, stack, { em, names, pitch, block, xs }, y, perCount, opacity) {
    const band = { x: xs[0], y, w: block, h: stack.rest * perCount }, pale = letters.map(() => []), cells = [];
    for (let k = 1; k <= W; k++) {
      let from = y;
      for (const c of letters) {
        const h = stack.rest_counts[k - 1][c] * perCount;
        if (h < 0.05) continue;
        pale[c].push(boxPath({ x: xs[0] + across(k) * pitch, w: pitch, y: from, h }));
        cells.push({ c, k, y: from, h, count: stack.rest_counts[k - 1][c] });
        from += h;
      }
    }
    pen.rect("band", band, { class: "faint", opacity });
    for (const c of letters) pen.path(`band ${c}`, pale[c].join(""), { fill: colours[drawnAs(c)], opacity: 0.3 * opacity });
    const others = brief(stack.others), tall = Number(band.h > 0.85 * em) * opacity;
    pen.text("band label", xs[0] + block / 2, y + band.h / 2, [filledIn(words.others, others), `+ ${others}`], { room: block, size: 0.8, class: "halo", opacity: tall });
    if (names) pen.text("band z", xs[0] - 0.3 * em, y + band.h / 2, brief(stack.rest), { anchor: "end", size: 0.78, opacity: tall });
    return cells;
  }

  /** In each column the letters sort and merge into counts, and β is added to each. */
  function drawCounts(pen, cells, boxes, counts, place, perCount, { t, cell }) {
    const { em, pitch, xs, top, floor } = place, sorted = phase(t, 0.36, 0.64), xOf = (k) => xs[1] + across(k) * pitch;
    if (sorted > 0 && sorted < 1) {
      const moving = letters.map(() => []), filled = boxes.map(() => letters.map(() => 0));
      const u = phase(t, 0.48, 0.64); // the counts shrink as they sort, to leave room for β
      for (const { c, k, y, h, count } of cells) {
        moving[c].push(boxPath({ x: mix(xs[0], xs[1], phase(t, 0.36, 0.52)) + across(k) * pitch, w: pitch - 1, y: mix(y, boxes[k][c].y + filled[k][c], u), h: mix(h, count * perCount, u) }));
        filled[k][c] += count * perCount;
      }
      for (const c of letters) pen.path(`sorting ${c}`, moving[c].join(""), { fill: colours[drawnAs(c)] });
    }
    if (sorted < 1) return;
    const [name, chosenLetter, chosenColumn] = (cell ?? "").split(":").map((part, n) => (n ? Number(part) : part));
    for (let k = 1; k <= W; k++) {
      for (const c of letters) {
        const box = { x: xOf(k), w: pitch, y: boxes[k][c].y, h: counts[c][k] * perCount }, about = { fill: colours[drawnAs(c)], cell: `p:${c}:${k}` };
        if (box.h > 0.3) pen.rect(`count ${c} ${k}`, box, { class: box.h > 3 ? "parted" : null, term: `n:${c}:${k}`, ...about });
        if (beta * perCount > 0.3) pen.rect(`beta ${c} ${k}`, { ...box, y: box.y + box.h, h: beta * perCount * phase(t, 0.65, 0.76) }, { class: "parted", "fill-opacity": 0.3, term: `beta:${c}:${k}`, ...about });
        const text = counts[c][k].toFixed(counts[c][k] < 10 && !lineUp ? 1 : 0), size = Math.min(0.8, pitch / em / 1.7), middle = box.y + box.h / 2, both = box.h > 2.2 * em;
        if (both) pen.text(`count letter ${c} ${k}`, box.x + pitch / 2, middle - (size >= 0.55) * 0.5 * em, alphabet[drawnAs(c)], { size: Math.min(0.85, pitch / em), class: "on-colour", opacity: Number(pitch > 0.45 * em) });
        if (box.h > 0.85 * em && size >= 0.55) pen.text(`count text ${c} ${k}`, box.x + pitch / 2, middle + both * 0.5 * em, text, { size, class: "on-colour" });
      }
    }
    if (name !== "p" || !(chosenColumn >= 1 && chosenColumn <= W) || t < 1) return;
    // What the chosen cell adds up, from the windows to the logo.
    const [c, k] = [chosenLetter, chosenColumn], outline = (x, { y, h }) => boxPath({ x: x + across(k) * pitch, w: pitch, y, h });
    const sources = [];
    for (const { y, h } of cells.filter((one) => one.c === c && one.k === k)) {
      const run = sources.at(-1);
      if (run && y - run.y - run.h < 0.01) run.h += h; // neighbours share one outline
      else sources.push({ y, h });
    }
    pen.path("sources", sources.filter(({ h }) => h > 3).map((one) => outline(xs[0], one)).join(""), { class: "line", term: `n:${c}:${k}` });
    pen.path("column", outline(xs[1], { y: top, h: floor - top }), { fill: "none", term: `total:${k}` });
    pen.path("chosen", outline(xs[1], boxes[k][c]) + outline(xs[2], boxes[k][c]), { class: "chosen" });
  }

  /** The stack of counts is the logo in probabilities: each box only takes its letter's shape. */
  function drawLogo(pen, boxes, { em, pitch, block, xs }, arrived) {
    for (let k = drawing.ratios ? 0 : 1; k <= W; k++) {
      const w = k ? pitch : 1.1 * em, x = k ? mix(xs[1], xs[2], arrived) + across(k) * pitch : xs[2] + block + 0.7 * em;
      for (const c of letters) {
        const { y, h } = boxes[k][c], fill = colours[drawnAs(c)];
        if (h < 0.7 || !arrived) continue;
        pen.rect(`box ${c} ${k}`, { x, y, w, h }, { fill, "fill-opacity": k ? 1 - phase(arrived, 0.3, 1) : 0, term: `p:${c}:${k}`, cell: `p:${c}:${k}` });
        pen.path(`glyph ${c} ${k}`, outlines[drawnAs(c)], { fill, transform: `matrix(${w} 0 0 ${-h} ${x} ${y + h})`, opacity: k ? 1 : 0.55 * arrived });
      }
    }
  }

  return {
    controls: [flipper].filter(Boolean),
    scene(pen, view) {
      const place = layOut(view), { em, xs, block, gap, top, floor, names, pitch } = place, { params } = view.step;
      const stack = drawing.stacks[params], table = drawing.tables[params], t = stack ? view.t : 1;
      const boxes = table[0].map((_, k) => boxesOf(table, k, place)), last = params === drawing.stacks.length - 1;
      const consensus = last && (reversed ? drawing.reverse_complement : drawing.consensus);
      [last ? words.sites : words.aligned, words.counted, [consensus || [], words.pwm].flat(2)].forEach((heading, n) => {
        const opacity = stack || n === 2 ? phase(t, [-1, 0.34, 0.76][n], [0, 0.42, 0.84][n]) : 0;
        pen.text(`heading ${n}`, xs[n] + block / 2, 0.65 * em, heading, { room: block + gap * 0.9, class: "strong", opacity });
        if (n && stack) pen.path(`arrow ${n}`, `M${xs[n] - 0.78 * gap} ${(top + floor) / 2}h${0.56 * gap}m-5 -4l5 4l-5 4`, { class: "line", opacity });
        for (let k = 1; k <= W; k += pitch > 0.9 * em ? 1 : 5) pen.text(`column ${n} ${k}`, xs[n] + (across(k) + 0.5) * pitch, floor + 0.6 * em, `${k}`, { size: 0.7, class: "soft", opacity });
      });
      if (stack) {
        const perCount = (floor - top) / (stack.total + letters.length * beta || 1);
        if (names && Math.max(...stack.z) * (floor - top) > 0.55 * em * stack.total) pen.text("z heading", xs[0] - 1.2 * em, 0.65 * em, "Z", { class: "heat strong" });
        drawLogo(pen, boxes, place, phase(t, 0.78, 1));
        const cells = lineUp?.(pen, stack, { ...place, drawnAs, across, drawBand }, view) ?? drawAligned(pen, stack, place, (floor - top) / (stack.total || 1), view);
        drawCounts(pen, cells, boxes, drawing.counts[params], place, perCount, view);
      } else drawLogo(pen, boxes, place, 1);
      if (drawing.ratios) pen.text("background", xs[2] + block + 1.25 * em, floor + 0.6 * em, words.background, { size: 0.7, class: "soft", opacity: phase(t, 0.78, 1) });
    },
  };
}

mechanisms.motif = (drawing, stage) => {
  const scan = motifScan(drawing, stage), stack = motifStack(drawing, stage);
  const halfFor = ({ kind }) => (kind === "M" || kind === "move" ? stack : scan);
  let shown = scan;
  return {
    controls: [...scan.controls, ...stack.controls],
    seconds: ({ kind }) => ({ start: 0, E: 2.6, adjust: 1 })[kind] ?? 3.2,
    supply: scan.supply,
    grab: scan.grab,
    aim(step, cell) {
      shown = halfFor(step);
      scan.follow(cell);
    },
    nudge: (by) => shown.nudge?.(by),
    scene(pen, view) {
      shown = halfFor(view.step);
      for (const half of [scan, stack]) for (const control of half.controls) if (control.hidden !== (half !== shown)) control.hidden = half !== shown;
      shown.scene(pen, view);
    },
  };
};
