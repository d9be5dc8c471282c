// Reads that split and pour. emcore/labs/rnaseq/stage/mechanism.py describes the numbers.

mechanisms.reads = (drawing, stage) => {
  const { blocks, troughs, truth } = drawing;
  const real = troughs.filter((trough) => trough.places), hasExons = real.some((trough) => trough.exons.length);
  const highest = Math.max(...drawing.levels.map((levels) => Math.max(...levels)), ...(truth?.levels ?? []));
  const weighted = blocks.some(({ weights }) => weights.length);
  let place = null, dragged = null;

  function layOut({ width, height, em }) {
    const sink = troughs.length > real.length ? Math.min(4.5 * em, width / 7) : 0, inner = width - em;
    const across = inRow(real.map(({ places }) => places), em / 2, inner - (sink && sink + em / 2), 5.2 * em, 1.3 * em);
    const roomy = across.every(({ room }) => room > 9.7 * em); // for a trough's reads and its α to share a line
    const top = (weighted ? 3.6 : 2.75) * em, depth = clamp(0.13 * height, 1.6 * em, 3.6 * em), floor = height - (4.5 - roomy + 1.35 * hasExons) * em;
    const rim = mix(top + depth, floor, 0.33);
    if (sink) across.push({ x: width - em / 2 - sink, w: sink, middle: width - em / 2 - sink / 2, room: sink + em });
    const row = inRow(blocks.map(({ most }) => most), em / 2, inner, 4.4 * em, 0.7 * em);
    return { width, height, em, top, depth, floor, rim, roomy, across, row, perLevel: (floor - rim - 1.3 * em) / highest };
  }

  /** A trough's contents up to a level, or a layer of them. */
  const filled = (k, level, below = 0) => {
    const { x, w } = place.across[k];
    return { x, w, y: place.floor - (below + level) * place.perLevel, h: level * place.perLevel };
  };

  /** Each block's pieces at a frame of λ: where they lie in the block, and as a layer in their trough. */
  function piecesAt(reads) {
    const below = troughs.map(() => 0), sums = troughs.map((_, k) => total(reads.map((row) => row[k])));
    return blocks.flatMap((block, f) => {
      const { middle, scale } = place.row[f];
      let x = middle - (scale * total(reads[f])) / 2;
      return block.fits.map((k) => {
        const amount = reads[f][k], { places } = troughs[k], opening = place.across[k], share = (size) => (opening.w * size) / (sums[k] || 1);
        const box = { x, y: place.top, w: amount * scale, h: place.depth };
        const layer = places ? filled(k, amount / places, below[k] / places) : { ...filled(k, 0), y: place.floor };
        const flow = ribbon(x, box.w, place.top + place.depth, opening.x + share(below[k]), share(amount), place.rim);
        x += box.w;
        below[k] += amount;
        const cell = places ? (block.rest ? `share:0:${k}` : `lam:${f}:${k}`) : null;
        return { f, k, amount, box, layer, flow, cell, term: `piece:${f}:${k}`, fill: troughs[k].colour };
      });
    });
  }

  function drawLabels(pen) {
    const { em, top } = place;
    blocks.forEach(({ label, fits, rest, weights }, f) => {
      const { middle, room } = place.row[f], pitch = Math.min((weighted ? 2.3 : 1.25) * em, room / fits.length), r = 0.46 * Math.min(pitch, 1.25 * em);
      pen.text(`label ${f}`, middle, 0.7 * em, label, { room, class: "strong", term: `block:${f}` });
      if (rest) return pen.text(`fits ${f}`, middle, top - 0.85 * em, tr("other classes"), { room, size: 0.75, class: "soft" });
      fits.forEach((k, n) => {
        const cx = middle + (n - (fits.length - 1) / 2) * pitch, cy = 1.9 * em, term = weighted ? `fit:${f}:${k}` : null;
        pen.shape(`fits ${f} ${k}`, "circle", { cx, cy, r, fill: troughs[k].colour, term });
        pen.text(`tag ${f} ${k}`, cx, cy, troughs[k].tag, { size: 0.72, room: 2.07 * r, class: "on-colour" });
        if (!weights[k]) return;
        const weight = brief(weights[k], 2);
        pen.text(`weight ${f} ${k}`, cx, cy + 1.1 * em, [`×${brief(weights[k])}`, `×${weight}`, weight, weight.replace(/^0/, "")], { size: 0.72, room: pitch, term });
      });
    });
  }

  /** Grey blocks: nobody knows where these reads came from. Before the first step each shows its reads as dashes. */
  function drawBlocks(pen, sizes, dashed, opacity = 1) {
    const { top, depth, em } = place;
    blocks.forEach(({ dashes }, f) => {
      const w = sizes[f] * place.row[f].scale, x = place.row[f].middle - w / 2;
      pen.rect(`block ${f}`, { x, y: top, w, h: depth }, { class: "grey", term: `block:${f} all`, opacity });
      if (!dashed || !dashes) return;
      const columns = Math.max(1, Math.round(Math.sqrt((dashes * w) / depth / 3))), rows = Math.ceil(dashes / columns);
      const marks = Array.from({ length: dashes }, (_, n) => {
        const size = { w: Math.min((0.72 * w) / columns, 3 * em), h: Math.min((0.4 * depth) / rows, 0.4 * em) };
        return boxPath({ ...size, x: x + (((n % columns) + 0.5) * w) / columns - size.w / 2, y: top + ((Math.floor(n / columns) + 0.5) * depth) / rows - size.h / 2 });
      });
      pen.path(`dashes ${f}`, marks.join(""), { class: "soft", opacity });
    });
  }

  function drawWalls(pen, { step }, chosenBlock, opacity) {
    const { em, floor, rim, roomy } = place;
    troughs.forEach(({ name, places, exons }, k) => {
      const { x, w, middle, room } = place.across[k], line = (n) => floor + (0.75 + 1.07 * n) * em;
      pen.path(`walls ${k}`, `M${x} ${rim}V${floor}h${w}V${rim}`, { class: places ? "line" : "thin dashed" });
      pen.text(`name ${k}`, middle, line(1.1), name, { room, size: 0.9, class: "strong" });
      if (!places) return;
      const reads = brief(drawing.reads[step.params][k]), count = brief(places), wide = `M${x} ${floor}h${w}`;
      pen.path(`width ${k}`, wide, { class: "line", term: `width:${k}` });
      pen.text(`places ${k}`, middle, line(0), [tr("{n} places", { n: count }), count], { room, size: 0.78, class: "soft", term: `width:${k}` });
      const about = { room, term: `area:${k}`, cell: `share:0:${k}`, opacity };
      const alpha = `α = ${shareText(drawing.alpha[step.params][k])}`, counted = tr("{n} reads", { n: reads });
      pen.text(`reads ${k}`, middle, line(2.1), roomy ? tr("{n} reads, {alpha}", { n: reads, alpha }) : [counted, reads], about);
      if (!roomy) pen.text(`alpha ${k}`, middle, line(3.05), alpha, { ...about, size: 0.8 });
      const span = Math.min(room - em, 11 * em), along = ([from, to], y, h) => boxPath({ x: middle + (from - 0.5) * span, w: (to - from) * span, y, h });
      const y = line(roomy ? 3.5 : 4.45), lying = blocks[chosenBlock]?.fits.includes(k) ? blocks[chosenBlock].lying : [];
      if (exons.length) pen.path(`introns ${k}`, along([exons[0][0], exons.at(-1)[1]], y - 0.5, 1), { class: "soft" });
      pen.path(`exons ${k}`, exons.map((exon) => along(exon, y - 0.22 * em, 0.44 * em)).join(""), { fill: troughs[k].colour });
      pen.path(`lying ${k}`, lying.flatMap((read, n) => read.map((part) => along(part, y - (0.45 + 0.17 * (n % 3)) * em, 0.11 * em))).join(""), { class: "soft" });
    });
  }

  function drawLevels(pen, { step }, opacity) {
    const { em, floor, rim } = place;
    real.forEach((_, k) => {
      const level = dragged?.k === k ? dragged.level : drawing.levels[step.params][k], { x, y, w } = filled(k, level);
      const { middle, room } = place.across[k], about = { term: `level:${k}`, opacity };
      if (truth && step.step) {
        const at = filled(k, truth.levels[k]).y;
        pen.path(`truth ${k}`, `M${x + w + 2} ${at}l${0.5 * em} ${-0.35 * em}v${0.7 * em}z`, { fill: troughs[k].colour });
      }
      pen.path(`level ${k}`, `M${x} ${y}h${w}`, { class: "line", ...about });
      const rho = shareText(drawing.rho[step.params][k]);
      if (dragged?.k !== k) pen.text(`rho ${k}`, middle, y - 0.8 * em, [`ρ = ${rho}`, rho], { room, class: "strong halo", cell: `share:1:${k}`, ...about });
      if (!stage.start || !drawing.draggable) return;
      pen.rect(`knob ${k}`, { x: middle - 0.8 * em, y: y - 0.17 * em, w: 1.6 * em, h: 0.34 * em }, { class: "paper chosen", rx: 3, opacity });
      pen.rect(`handle ${k}`, { x: Math.min(x, middle - em), y: Math.min(y - 0.35 * em, floor), w: Math.max(w, 2 * em), h: 0.9 * em }, { class: "clear", grab: `level ${k}` });
    });
  }

  const drawContents = (pen, levels, opacity) => real.forEach(({ colour }, k) => pen.rect(`contents ${k}`,
    filled(k, dragged?.k === k ? dragged.level : levels[k]), { fill: colour, opacity, term: `area:${k}`, cell: `share:0:${k}` }));

  function drawPiece(pen, piece, box, shares, opacity, pale = false) {
    const { f, k, fill, term, cell } = piece, { em } = place, x = box.x + box.w / 2, y = box.y + box.h / 2;
    pen.rect(`piece ${f} ${k}`, box, { class: box.w > 4 ? "parted" : null, fill, term, cell, "fill-opacity": pale && box.w > 4 ? 0.28 : 1, opacity });
    const about = { room: box.w, class: pale ? null : "on-colour", opacity }, tall = box.h > 2.2 * em;
    const value = blocks[f].rest ? [brief(piece.amount)] : [shares[f][k].toFixed(2), shares[f][k].toFixed(2).replace(/^0/, "")];
    if (tall) pen.text(`piece tag ${f} ${k}`, x, y - 0.55 * em, troughs[k].tag, about);
    pen.text(`piece share ${f} ${k}`, x, y + (tall ? 0.55 * em : 0), value, about);
  }

  /** Molecules break into reads, which lose their colour on the way into the blocks. */
  function drawMolecules(pen, t) {
    real.forEach(({ colour }, k) => {
      const count = Math.ceil(truth.levels[k] / truth.molecule - 1e-9), bars = [];
      for (let n = 0; n < count; n++) {
        const bar = filled(k, Math.min(truth.molecule, truth.levels[k] - n * truth.molecule), n * truth.molecule);
        const parts = t > 0.15 && t < 0.8 ? Math.max(1, Math.round(bar.w / (1.5 * place.em))) : 1, gap = parts > 1 ? 4 * phase(t, 0.15, 0.3) : 0;
        for (let p = 0; p < parts; p++) bars.push(boxPath({ x: bar.x + 2 + (p * (bar.w - 4)) / parts, w: (bar.w - 4) / parts - gap, y: bar.y + 0.3 * bar.h, h: 0.55 * bar.h }));
      }
      pen.path(`molecules ${k}`, bars.join(""), { fill: colour });
    });
    if (t < 0.3 || t === 1) return;
    piecesAt(truth.reads).forEach(({ f, k, box, layer, fill }) =>
      pen.rect(`born ${f} ${k}`, mixBox(layer, box, inTurn(t, 0.3, 0.7, f, blocks.length)), { fill, class: "parted", opacity: phase(t, 0.3, 0.36) - phase(t, 0.8, 1) }));
  }

  function start(pen, view) {
    const { top, depth, rim } = place, t = truth ? view.t : 1;
    blocks.forEach(({ fits }, f) => pen.path(`links ${f}`, fits.map((k) => ribbon(place.row[f].middle, 0, top + depth, place.across[k].middle, 0, rim)).join(""),
      { class: "thin", opacity: phase(t, 0.85, 1) }));
    drawBlocks(pen, blocks.map(({ most }) => most), true, phase(t, 0.75, 0.85));
    drawContents(pen, drawing.levels[0], truth ? 0.2 * phase(t, 0.85, 1) : 0.85);
    if (truth) drawMolecules(pen, t);
    return phase(t, 0.85, 1);
  }

  /** The levels of the troughs that the chosen block fits rise, lie end to end (each times its weight), and fit the block. */
  function split(pen, { step, t }, pieces, chosenBlock) {
    const { em, top, depth, rim, floor, width } = place, levels = drawing.levels[step.params], shares = drawing.shares[step.hidden];
    const mine = pieces.filter(({ f, k }) => f === chosenBlock && troughs[k].places), thick = 0.6 * em;
    const grown = ({ f }) => (f === chosenBlock ? Number(t >= 0.8) : phase(t, 0.75, 1));
    drawContents(pen, levels, 0.85);
    for (const piece of pieces) pen.path(`flow ${piece.f} ${piece.k}`, piece.flow, { fill: piece.fill, opacity: (piece.f === chosenBlock ? 0.3 : 0.09) * phase(t, 0.8, 1) });
    drawBlocks(pen, drawing.pieces[step.hidden].map(total), false);
    for (const piece of pieces) drawPiece(pen, piece, piece.box, shares, grown(piece));
    const weights = blocks[chosenBlock]?.weights ?? [], best = Math.max(...weights); // only their ratios matter
    const sum = Math.min(total(mine.map(({ k }) => (weighted ? weights[k] / best : 1) * levels[k] * place.perLevel)), width - em);
    let x = clamp((place.row[chosenBlock]?.middle ?? 0) - sum / 2, em / 2, width - em / 2 - sum);
    for (const { k, box, fill } of mine) {
      const level = levels[k] * place.perLevel, length = sum * shares[chosenBlock][k], up = phase(t, 0.08, 0.42), squeezed = phase(t, 0.55, 0.8);
      const trough = place.across[k], gauge = trough.x + Math.min(0.9 * em, trough.w / 2);
      pen.path(`gauge ${k}`, `M${gauge} ${floor}v${-level}m-4 6l4 -6l4 6`, { class: "line", term: `level:${k}`, opacity: Number(level > 7) });
      const lying = { x: mix(gauge, x + length / 2, up), y: mix(floor - level / 2, (top + depth + rim) / 2, up), w: mix(level, length, up), h: thick };
      const bar = mixBox(lying, { ...box, x: box.x + box.w / 2, y: box.y + box.h / 2 }, squeezed);
      pen.rect(`bar ${k}`, { x: -bar.w / 2, y: -bar.h / 2, w: bar.w, h: bar.h },
        { fill, stroke: "currentColor", transform: `translate(${bar.x} ${bar.y}) rotate(${-90 * (1 - up)})`, opacity: Number(t < 0.8) });
      x += length;
    }
    return 1;
  }

  /** The troughs empty, and the pieces fall in and spread into layers. */
  function pour(pen, { step, t }, pieces, chosenTrough) {
    const { em } = place, before = drawing.levels[step.params - 1], shares = drawing.shares[step.hidden];
    if (dragged) drawContents(pen, drawing.levels[step.params], 0.85);
    else drawContents(pen, before.map((level) => level * (1 - phase(t, 0, 0.2))), 0.85 * (t < 0.2));
    for (const piece of pieces) pen.path(`flow ${piece.f} ${piece.k}`, piece.flow, { fill: piece.fill, opacity: piece.k === chosenTrough ? 0.3 : 0.09 });
    drawBlocks(pen, drawing.pieces[step.hidden].map(total), false, 0.01);
    for (const piece of pieces) drawPiece(pen, piece, piece.box, shares, 1, true);
    for (const { f, k, amount, box, layer, fill, term, cell } of dragged ? [] : pieces) {
      const u = inTurn(t, 0.15, 0.95, f, blocks.length), opening = place.across[k];
      // It travels whole to the mouth of its trough, and spreads only as it sinks.
      const mouth = { x: opening.middle - Math.min(box.w, opening.w) / 2, w: Math.min(box.w, opening.w), y: place.rim - box.h / 2, h: box.h };
      const now = u < 0.55 ? mixBox(box, mouth, u / 0.55) : mixBox(mouth, layer, (u - 0.55) / 0.45);
      pen.rect(`layer ${f} ${k}`, now, { class: now.h > 3 ? "parted" : null, fill, term, cell: cell && `share:0:${k}` });
      const sum = blocks[f].rest || blocks[f].most === 1 ? [] : [`${brief(blocks[f].most)} × ${shares[f][k].toFixed(2)} = ${brief(amount)}`];
      pen.text(`layer reads ${f} ${k}`, now.x + now.w / 2, now.y + now.h / 2, [...sum, brief(amount, 2)], { room: now.w, size: 0.8, class: "on-colour", opacity: Number(now.h > 0.85 * em) });
    }
    real.forEach((_, k) => {
      const { x, y, w } = filled(k, before[k]);
      const side = Math.max(0.12 * w, (w - 10 * em) / 2); // the middle is left to the labels
      pen.path(`before ${k}`, `M${x} ${y}h${side}M${x + w} ${y}h${-side}`, { class: "line dashed" });
    });
    return phase(t, 0.85, 1);
  }

  return {
    seconds: ({ kind }) => (kind === "start" ? 3.5 * Boolean(truth) : 2),
    aim: () => (dragged = null), // if no new run has come of a drag, as when the network is down
    scene(pen, view) {
      if (["width", "height", "em"].some((key) => place?.[key] !== view[key])) place = layOut(view);
      const { step, t } = view, [name, row, column] = (view.cell ?? "").split(":"), k = Number(column);
      const chosenBlock = name === "lam" ? Number(row) : drawing.featured;
      const pieces = step.hidden ? piecesAt(drawing.pieces[step.hidden]) : [];
      drawLabels(pen);
      const settled = !step.hidden ? start(pen, view) : step.kind === "E" ? split(pen, view, pieces, chosenBlock) : pour(pen, view, pieces, k);
      drawWalls(pen, view, chosenBlock, settled);
      const outline = name === "lam" ? pieces.find((piece) => piece.cell === view.cell)?.box : real[k] && !dragged && filled(k, drawing.levels[step.params][k]);
      if (outline && t === 1 && step.hidden) pen.rect("chosen", outline, { class: "chosen" });
      drawLevels(pen, view, settled);
    },
    grab(from, shape) {
      const k = Number(shape.split(" ")[1]);
      return ({ y }, released) => {
        if (!dragged && Math.abs(y - from.y) < 3) return;
        dragged = { k, level: (place.floor - clamp(y, place.rim, place.floor)) / place.perLevel };
        stage.redraw();
        if (released) stage.start({ trough: k, level: dragged.level });
      };
    },
  };
};
