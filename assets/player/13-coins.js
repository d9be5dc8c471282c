// Rounds of flips that split between two coins and pile up. emcore/labs/coins/mechanism.py describes the numbers.

mechanisms.coins = (drawing) => {
  const { heads, flips, coins, words } = drawing, SIDES = [0, 1]; // heads, tails
  const tallest = Math.max(...drawing.piles.flat(2), 1);

  function drawFlips(pen, r, { x, w }, top, em) {
    const columns = Math.ceil(Math.sqrt(flips * 2.5)), rows = Math.ceil(flips / columns), pitch = Math.min(w / columns, 1.7 * em);
    for (let n = 0; n < flips; n++) {
      const cx = x + w / 2 + ((n % columns) - (columns - 1) / 2) * pitch, cy = top + (Math.floor(n / columns) + 0.5) * pitch, head = n < heads[r];
      pen.shape(`flip ${r} ${n}`, "circle", { cx, cy, r: 0.44 * pitch, class: head ? "soft" : "thin", term: `flips:${r}:${Number(!head)}` });
      if (pitch > 0.8 * em) pen.text(`face ${r} ${n}`, cx, cy, words.faces[Number(!head)], { size: (0.55 * pitch) / em, class: head ? "paper strong" : "soft" });
    }
    return top + rows * pitch;
  }

  /** A coin whose solid slice is its chance of heads. */
  function drawCoin(pen, k, cx, cy, r, theta, em) {
    const angle = 2 * Math.PI * Math.min(theta, 0.9999), about = { fill: coins[k].colour, term: `theta:${k}`, cell: `theta:0:${k}` };
    pen.shape(`coin ${k}`, "circle", { cx, cy, r, "fill-opacity": 0.3, ...about });
    pen.path(`slice ${k}`, `M${cx} ${cy}v${-r}A${r} ${r} 0 ${Number(theta > 0.5)} 1 ${cx + r * Math.sin(angle)} ${cy - r * Math.cos(angle)}z`, { fill: about.fill });
    pen.shape(`rim ${k}`, "circle", { cx, cy, r, class: "line" });
    pen.shape(`hub ${k}`, "circle", { cx, cy, r: 0.42 * r, class: "paper" });
    pen.text(`coin name ${k}`, cx, cy, coins[k].name, { size: (0.6 * r) / em, class: "strong" });
  }

  return {
    seconds: ({ kind }) => (kind === "start" ? 0 : 2),
    scene(pen, { step, t, cell, width, height, em }) {
      const row = inRow(heads.map(() => 1), em / 2, width - em, 0, 0.9 * em), pouring = step.kind === "M";
      let top = 0;
      heads.forEach((count, r) => {
        pen.text(`label ${r}`, row[r].middle, 0.7 * em, [filledIn(words.round, r + 1, count), filledIn(words.heads, count), `${count}`], { size: 0.8, room: row[r].w, class: "strong", term: `flips:${r}:0` });
        top = drawFlips(pen, r, row[r], 1.5 * em, em) + 0.4 * em;
      });
      const depth = clamp(0.17 * height, 2 * em, 5 * em), floor = height - 2.7 * em, rim = mix(top + depth, floor, 0.3);
      const unit = width / 2 / 3.5, radius = Math.min(0.47 * unit, (floor - rim) / 2), perFlip = (floor - rim) / tallest;
      // Each coin stands at the outer edge, with its piles of heads and of tails beside it.
      const coinAt = (k) => (k ? width - 0.62 * unit : 0.62 * unit), pileAt = (k, side) => (k ? width / 2 + 0.25 * unit : 1.25 * unit) + side * 1.05 * unit;
      const [name, chosenRound, chosenCoin] = (cell ?? "").split(":"), shares = drawing.shares[step.hidden], below = coins.map(() => [0, 0]);

      heads.forEach((count, r) => {
        const { x, w } = row[r], parts = [count / flips, 1 - count / flips];
        const band = (side, from, share) => ({ x: x + from * w, w: share * w, y: top + side * parts[0] * depth, h: parts[side] * depth });
        const split = pouring ? 1 : step.hidden && inTurn(t, 0, 1, r, heads.length);
        for (const side of SIDES) pen.rect(`round ${r} ${side}`, band(side, 0, 1), { class: side ? "faint" : "grey", opacity: Number(split < 1) });
        coins.forEach(({ colour: fill, name: coin }, k) => {
          if (!step.hidden) return;
          const share = shares[r][k] * split, from = k ? 1 - share : 0, about = { fill, term: `piece:${r}:${k}`, cell: `lam:${r}:${k}` };
          const mine = name === "lam" ? r === Number(chosenRound) : k === Number(chosenCoin);
          const to = pouring ? [pileAt(k, 0), 2 * unit, rim] : [coinAt(k) - 0.1 * unit, 0.2 * unit, floor - 2 * radius];
          pen.path(`flow ${r} ${k}`, ribbon(x + from * w, share * w, top + depth, to[0] + (r * to[1]) / heads.length, to[1] / heads.length, to[2]), { fill, opacity: (mine ? 0.25 : 0.08) * split });
          for (const side of SIDES) {
            const box = band(side, from, share), tint = side ? 0.42 : 1, amount = drawing.pieces[step.hidden][r][k][side];
            pen.rect(`piece ${r} ${k} ${side}`, box, { class: "parted", "fill-opacity": tint * (pouring ? 0.3 : 1), ...about });
            if (!pouring) continue;
            const layer = { x: pileAt(k, side), w: 0.95 * unit, y: floor - (below[k][side] += amount) * perFlip, h: amount * perFlip };
            const now = mixBox(box, layer, inTurn(t, 0, 0.85, r, heads.length));
            pen.rect(`layer ${r} ${k} ${side}`, now, { class: "parted", "fill-opacity": tint, ...about, cell: `theta:0:${k}` });
            pen.text(`amount ${r} ${k} ${side}`, now.x + now.w / 2, now.y + now.h / 2, [`${shares[r][k].toFixed(2)} × ${side ? flips - count : count} = ${amount.toFixed(1)}`, amount.toFixed(1)], { size: 0.75, room: now.w, class: side ? null : "on-colour", opacity: Number(now.h > 0.8 * em) });
          }
          const whole = { x: x + from * w, w: share * w, y: top, h: depth }, text = shares[r][k].toFixed(2);
          pen.text(`share ${r} ${k}`, whole.x + whole.w / 2, top + Math.min(0.7 * em, depth / 2), [`${coin} ${text}`, text, text.slice(1)], { room: whole.w, class: pouring || parts[0] < 0.25 ? null : "on-colour", opacity: Number(split === 1) });
          if (cell === about.cell && t === 1) pen.rect("chosen", whole, { class: "chosen" });
        });
      });

      const counted = pouring ? phase(t, 0.8, 1) : 1, thetas = drawing.theta[step.params];
      coins.forEach((_, k) => {
        drawCoin(pen, k, coinAt(k), floor - radius, radius, mix((drawing.theta[step.params - 1] ?? thetas)[k], thetas[k], counted), em);
        pen.text(`theta ${k}`, coinAt(k), floor + 0.95 * em, `θ = ${thetas[k].toFixed(2)}`, { size: Math.min(1.05, unit / 4 / em), class: "strong", term: `theta:${k}`, cell: `theta:0:${k}`, opacity: counted });
        for (const side of SIDES) {
          const x = pileAt(k, side), middle = x + 0.475 * unit, term = `pile:${k}:${side}`;
          pen.path(`walls ${k} ${side}`, `M${x} ${rim}V${floor}h${0.95 * unit}V${rim}`, { class: pouring ? "line" : "thin", term });
          pen.text(`side ${k} ${side}`, middle, floor + 0.8 * em, words.sides[side], { class: "soft" });
          if (pouring) pen.text(`pile ${k} ${side}`, middle, floor + 1.9 * em, drawing.piles[step.hidden][k][side].toFixed(1), { class: "strong", term, opacity: counted });
        }
      });
    },
  };
};
