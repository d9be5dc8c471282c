// The general algorithm, the bound that it climbs, and the models side by side. emcore/maths/algorithm.py has the numbers.

mechanisms.bound = ({ guesses, likelihood, bounds, path, gaps, heights: [low, high], colour, words }) => ({
  seconds: ({ kind }) => (kind === "start" ? 0 : 1.4),
  scene(pen, { step, t, width, height, em }) {
    const floor = height - 1.6 * em, x = (guess) => mix(em, width - em, guess), y = (value) => mix(floor, 0, (value - low) / (high - low));
    const at = (curve, guess) => {
      const n = (guess - guesses[0]) / (guesses[1] - guesses[0]);
      return mix(curve[Math.floor(n)], curve[Math.floor(n) + 1], n % 1);
    };
    const points = (curve) => guesses.map((guess, n) => `${x(guess).toFixed(1)} ${Math.min(y(curve[n]), floor).toFixed(1)}`);
    const line = (curve) => points(curve).filter((_, n) => [n - 1, n, n + 1].some((near) => curve[near] > low)).map((point, n) => "ML"[Math.min(n, 1)] + point).join("");
    const dot = (key, guess, value, more) => pen.shape(key, "circle", { cx: x(guess), cy: y(value), r: 0.36 * em, ...more });
    const moved = phase(t, 0, 0.75), i = step.hidden - 1, climbing = step.kind === "M";
    const guess = climbing ? mix(path[i], path[i + 1], moved) : path[step.params], top = at(likelihood, guess);

    if (step.hidden) {
      // In an E-step the old bound, or at first the floor, rises until it touches.
      const bound = bounds[i].map((value, n) => (climbing ? value : mix(bounds[i - 1]?.[n] ?? value - (top - low), value, moved)));
      const under = at(bound, guess), settled = phase(t, 0.75, 1), right = guesses.findLast((_, n) => y(bound[n]) < floor - 1.2 * em);
      pen.path("between", `M${points(likelihood).join("L")}L${points(bound).reverse().join("L")}z`, { class: "heat", opacity: 0.1 });
      pen.path("bound", line(bound), { fill: "none", stroke: colour, "stroke-width": 3, "stroke-dasharray": "8 4" });
      if (right) pen.text("bound name", x(right) - 0.5 * em, floor - 0.9 * em, words.bound, { anchor: "end", class: "strong halo", opacity: climbing ? 1 : settled });
      pen.rect("gap", { x: x(guess) - 2, w: 4, y: y(top), h: y(under) - y(top) }, { class: "heat" });
      dot("on the bound", guess, under, { fill: colour });
      const gap = filledIn(words.gap, climbing ? gaps[i] : "0");
      pen.text("gap size", Math.max(x(guess) - 0.3 * em, emsOf(gap) * em), y(top) - 1.1 * em, gap, { anchor: "end", class: "strong halo", opacity: settled });
    }
    pen.path("likelihood", line(likelihood), { class: "chosen" });
    pen.text("likelihood name", x(0.9), y(at(likelihood, 0.9)) - 1.1 * em, words.likelihood, { anchor: "start", class: "strong" });
    pen.path("axis", `M${x(0)} ${floor}H${x(1)}`, { class: "thin" });
    pen.path("plumb", `M${x(guess)} ${floor}V${y(top)}`, { class: "thin dashed" });
    path.slice(0, step.params).forEach((old, n) => dot(`earlier ${n}`, old, at(likelihood, old), { r: 0.22 * em, class: "soft" }));
    dot("guess", guess, top, { class: "paper chosen" });
    for (const [place, text] of [[0, "0"], [0.5, words.guess], [1, "1"]]) pen.text(`axis ${place}`, x(place), floor + 0.9 * em, text, { class: "soft" });
  },
});

kinds.algorithm = (element, { general, player: stage, models, coins }, { editors }) => {
  const seat = h("div"), player = mount(seat, stage, { editors });
  // The controls leave the player, so that they stay in view when the page scrolls.
  const root = h("div", { class: "em-algorithm em-stepped" },
    player.root.querySelector(".em-controls"),
    h("div", { class: "em-general" }, marked("div", { class: "em-prose" }, general), seat),
    marked("div", { class: "em-models em-prose" }, models),
    marked("div", { class: "em-coins em-prose" }, coins));
  element.replaceChildren(root);
  return player;
};
