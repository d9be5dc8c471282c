// A lesson: read, predict, step to the answer on the player, and then see why.

/** How far the learner is in each lesson. The tab keeps it, so that a reload or a visit to a lab loses nothing. */
let progress = {};
try {
  progress = JSON.parse(sessionStorage.getItem("emstep lessons")) ?? {};
} catch {} // where a browser refuses storage, it lasts until a reload

function saveProgress() {
  try {
    sessionStorage.setItem("emstep lessons", JSON.stringify(progress));
  } catch {}
}

/** An element around markup that Python built and escaped. */
function marked(tag, attributes, markup) {
  return Object.assign(h(tag, attributes), { innerHTML: markup });
}

/** Presenter mode lasts from run to run, and from one question or lesson to the next. */
let presentingLesson = false;

/** Show the glossary's line for a term in `element` that is pointed at, touched or focused. Returns how to stop. */
function explainTerms(element, lines) {
  const tip = h("div", { class: "em-tip em-prose", id: "em-tip", role: "tooltip", hidden: "" }), MARGIN = 8;
  const listening = new AbortController(), options = { signal: listening.signal, capture: true };
  let shown = null;

  function explain(term) {
    shown?.removeAttribute("aria-describedby");
    shown = term;
    tip.hidden = !term;
    if (!term) return;
    term.setAttribute("aria-describedby", tip.id);
    tip.replaceChildren(...term.dataset.terms.split(" ").map((n) => marked("div", {}, lines[n])));
    term.closest(".em-lesson").append(tip);
    const { left, top, bottom } = term.getBoundingClientRect(), { clientWidth } = document.documentElement;
    tip.style.left = `${clamp(left, MARGIN, clientWidth - tip.offsetWidth - MARGIN)}px`;
    // Above the term if it fits, where it hides only what has been read.
    tip.style.top = `${top - tip.offsetHeight > MARGIN ? top - tip.offsetHeight : bottom}px`;
  }

  const follow = ({ target }) => tip.contains(target) || explain(element.contains(target) ? target.closest(".em-term") : null);
  for (const name of ["pointerover", "focusin"]) document.addEventListener(name, follow, options);
  document.addEventListener("scroll", () => shown && explain(shown.matches(":hover, :focus") ? shown : null), options);
  window.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !shown) return;
    event.stopPropagation(); // or it would end presenter mode as well
    explain(null);
  }, options);
  return () => listening.abort();
}

/** host.onOpen({lesson} or {question, run, step, cell}) follows a link inside the app. Without it, links are ordinary ones. */
kinds.lesson = (element, payload, host) => {
  const { questions, identity } = payload;
  if (progress[payload.id]?.identity !== identity) {
    progress[payload.id] = { identity, at: 0, answers: questions.map(() => ({ choice: null, run: 0, places: [], seen: [] })) };
  }
  const state = progress[payload.id];
  let player = null;

  const link = (attributes, target, ...children) => h("a", { ...attributes, onclick(event) {
    if (!host.onOpen || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    host.onOpen(target());
  } }, ...children);

  function turnTo(at) {
    state.at = at;
    show().focus({ preventScroll: true });
  }

  /** Draw the current question, and return its first text. */
  function show() {
    const question = questions[state.at], answer = state.answers[state.at], { runs, choices } = question;
    const unseen = () => runs.findIndex((run, r) => run.until !== null && !answer.seen[r]);
    const more = state.at + 1 < questions.length;

    const setup = marked("div", { class: "em-setup", tabindex: -1 }, question.setup);
    const options = choices.map((choice, c) => h("button", { class: "em-choice", onclick: () => predict(c) },
      marked("span", {}, choice.text), h("small")));
    const askLabel = questions.length > 1 ? tr("Predict ({n} of {total})", { n: state.at + 1, total: questions.length }) : tr("Predict");
    const status = h("p", { class: "em-status", role: "status" });
    const shortcut = h("button", { onclick: advance });
    const watch = h("div", { class: "em-watch", tabindex: -1 },
      h("h2", {}, tr("Find out")), marked("p", {}, question.watch), shortcut);
    const tabs = runs.map((run, r) => h("button", { onclick: () => play(r) }, run.label));
    const seat = h("div");
    const verdict = h("div", { class: "em-verdict", tabindex: -1 });
    const onward = h("div", { class: "em-onward" });
    const outcome = h("div", {}, verdict, marked("div", { class: "em-explanation" }, question.explanation), onward);
    const root = h("div", { class: "em-lesson" },
      h("div", { class: "em-before em-prose" }, setup,
        h("div", { class: "em-ask", role: "group", "aria-label": askLabel },
          h("h2", {}, askLabel), marked("p", {}, question.ask), options),
        watch),
      h("div", { class: "em-theatre" },
        h("div", { class: "em-runs" },
          runs.length > 1 ? h("div", { role: "group", "aria-label": tr("Runs") }, tabs) : null, status,
          h("button", { class: "em-read", onclick: read }, tr("Read why"))),
        seat),
      h("div", { class: "em-after em-prose" }, outcome,
        h("nav", { class: "em-beside", "aria-label": tr("Lessons") },
          state.at ? h("button", { class: "em-back", onclick: () => turnTo(state.at - 1) }, tr("Previous question")) : null,
          payload.beside.map(({ rel, text, lesson, title, href }) =>
            link({ href, title, rel }, () => ({ lesson }), text)))));

    const sideBySide = () => getComputedStyle(root).display === "grid";

    function predict(c) {
      if (answer.choice !== null) return;
      answer.choice = c;
      player.unlock();
      if (watch.hidden) { // lifting a cover was all it took
        read();
        return sideBySide() || seat.querySelector(`[data-panel="${runs[answer.run].covered[0]}"]`).scrollIntoView();
      }
      watch.focus({ preventScroll: true });
      watch.scrollIntoView({ block: sideBySide() ? "nearest" : "start" });
    }

    function read() {
      verdict.focus({ preventScroll: true });
      outcome.parentElement.scrollIntoView({ block: "nearest" });
    }

    /** Go to the next run that has something to show, or to the step that shows it. */
    function advance() {
      const next = unseen();
      if (next !== answer.run) play(next);
      player.go(runs[next].until);
    }

    function play(r) {
      player?.destroy();
      answer.run = r;
      seat.dataset.without = runs[r].without.join(" ");
      seat.classList.toggle("em-still", runs[r].player.steps.length === 1);
      player = mount(seat, runs[r].player, {
        editors: host.editors,
        step: runs[r].step,
        ...answer.places[r],
        presenting: presentingLesson,
        locked: answer.choice === null,
        onChange(place) {
          answer.places[r] = place;
          root.classList.toggle("em-lecture", (presentingLesson = place.presenting));
          if (answer.choice !== null && place.step >= (runs[r].until ?? Infinity)) answer.seen[r] = true;
          update();
          pointLabLink();
          saveProgress();
        },
      });
    }

    /** The step and formula at which the lab opens, if its link leads to this same run. */
    function labPlace() {
      const { steps, cell: usual } = runs[answer.run].player, place = answer.places[answer.run];
      const { step } = steps[place.step], cell = place.cell ?? steps[place.step].cell ?? usual;
      return payload.labs[state.at][answer.run].sameRun ? { step, ...(cell && { cell }) } : {};
    }

    function pointLabLink() {
      const { href, download } = payload.labs[state.at][answer.run];
      if (!download) onward.querySelector(".em-lab")?.setAttribute("href", `${href}&${new URLSearchParams(labPlace())}`);
    }

    function update() {
      const phase = answer.choice === null ? "predict" : unseen() < 0 ? "explain" : "watch", next = runs[unseen()];
      const key = `${phase} ${answer.run} ${unseen()}`, before = root.dataset.phase;
      for (const name of runs[answer.run].covered) seat.querySelector(`[data-panel="${name}"]`).classList.toggle("em-covered", phase !== "explain");
      if (key === root.dataset.key) return;
      Object.assign(root.dataset, { phase, key });
      const explaining = phase === "explain", right = choices.find((choice) => choice.right), chosen = choices[answer.choice];
      const hadFocus = watch.contains(document.activeElement);

      options.forEach((option, c) => {
        option.setAttribute("aria-pressed", c === answer.choice);
        option.setAttribute("aria-disabled", phase !== "predict");
        const tick = explaining && choices[c].right ? "✓ " : "";
        option.lastChild.textContent = c === answer.choice ? tick + tr("your prediction") : tick && tick + tr("the answer");
      });
      tabs.forEach((tab, r) => tab.setAttribute("aria-pressed", r === answer.run));
      watch.hidden = phase !== "watch";
      outcome.hidden = !explaining;
      shortcut.textContent = next && runs.filter((run) => run.until !== null).length > 1 ? tr("Skip ahead in “{run}”", { run: next.label }) : tr("Skip to the answer");
      status.textContent = {
        predict: tr("Make your prediction first."),
        watch: runs[answer.run].until !== null && !answer.seen[answer.run] ? tr("Step with the blue button or the → key.") : tr("Now choose “{run}”.", { run: next?.label }),
        explain: chosen?.right ? tr("You were right.") : tr("Not what you predicted."),
      }[phase];
      if (!explaining) return;

      verdict.dataset.right = chosen.right;
      verdict.replaceChildren(
        h("h2", {}, chosen.right ? tr("✓ You were right") : tr("✗ Not this time")),
        marked("p", {}, chosen.right ? chosen.why : chosen.why + "<br>" + tr("Answer: {answer}", { answer: `<strong>${right.text}</strong>` })));
      const { text, note, sameRun, ...attributes } = payload.labs[state.at][answer.run];
      onward.replaceChildren(
        more ? h("button", { class: "em-primary", onclick: () => turnTo(state.at + 1) }, tr("Next question")) : "",
        link({ ...attributes, class: "em-lab" }, () => ({ question: state.at, run: answer.run, ...labPlace() }), text),
        note ? h("small", {}, note) : "");
      root.classList.toggle("em-finished", !more);
      if (before !== "watch") return;
      // Beside the player the text can move by itself. On a phone that would take the player away mid-step.
      if (!sideBySide()) hadFocus && root.querySelector(".em-read").focus();
      else if (hadFocus) read();
      else outcome.parentElement.scrollIntoView({ block: "nearest" });
    }

    element.replaceChildren(root);
    play(answer.run);
    for (let outer = element; outer; outer = outer.parentElement) outer.scrollTop = 0;
    return setup;
  }

  const followed = element.querySelector(".em-beside")?.contains(document.activeElement);
  const first = show();
  if (followed) first.focus({ preventScroll: true });
  const stopExplaining = explainTerms(element, payload.glossary);
  return {
    destroy() {
      stopExplaining();
      player.destroy();
    },
  };
};
